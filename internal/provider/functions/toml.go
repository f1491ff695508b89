package functions

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/e2btoml"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

type e2bTOMLModel struct {
	TemplateID types.String `tfsdk:"template_id"`
	Name       types.String `tfsdk:"name"`
	Dockerfile types.String `tfsdk:"dockerfile"`
	StartCmd   types.String `tfsdk:"start_cmd"`
	ReadyCmd   types.String `tfsdk:"ready_cmd"`
	CPUCount   types.Int64  `tfsdk:"cpu_count"`
	MemoryMB   types.Int64  `tfsdk:"memory_mb"`
}

// NewDecodeE2BTOML returns the decode_e2b_toml function.
func NewDecodeE2BTOML() function.Function {
	return pureFunction[e2bTOMLModel]{name: "decode_e2b_toml", compute: fromStringFunc(decodeE2BTOML), definition: function.Definition{
		Summary: "A template's arguments from a legacy e2b.toml",
		MarkdownDescription: "Returns an object with `name`, `dockerfile`, `start_cmd`, `ready_cmd`, `cpu_count` and `memory_mb` for an `e2b_template`, " +
			"and `template_id` for its `import` block. A key that is missing or blank in the file is null. `dockerfile` is relative to the file's folder. " +
			"The older keys `id` and `name` are also read. Other keys and tables are ignored.",
		Parameters: []function.Parameter{textParameter("text", "The file's text, as `file()` returns it.")},
		Return: function.ObjectReturn{AttributeTypes: map[string]attr.Type{
			"template_id": types.StringType, "name": types.StringType, "dockerfile": types.StringType,
			"start_cmd": types.StringType, "ready_cmd": types.StringType, "cpu_count": types.Int64Type, "memory_mb": types.Int64Type,
		}},
	}}
}

func decodeE2BTOML(text string) (e2bTOMLModel, error) {
	config, err := e2btoml.Decode(text)
	return e2bTOMLModel{
		TemplateID: core.StringOrNull(config.TemplateID), Name: core.StringOrNull(config.Name), Dockerfile: core.StringOrNull(config.Dockerfile),
		StartCmd: core.StringOrNull(config.StartCmd), ReadyCmd: core.StringOrNull(config.ReadyCmd),
		CPUCount: core.Int64OrNull(config.CPUCount), MemoryMB: core.Int64OrNull(config.MemoryMB),
	}, err
}
