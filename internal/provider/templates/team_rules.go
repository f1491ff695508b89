package templates

import (
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

func (*templateResource) TeamRules() core.TeamRules {
	return core.TeamRules{TemplateIDAttribute: "id", TemplateNameAttribute: "full_name"}
}

func (*templateTagResource) TeamRules() core.TeamRules {
	return core.TeamRules{TemplateIDAttribute: "template_id"}
}
