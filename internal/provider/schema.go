package provider

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
)

// Each argument's description ends with what a change to it does.
const (
	changeRebuilds = " A change rebuilds in place."
	changeReplaces = " A change replaces the resource."
	changeInPlace  = " A change applies in place."
)

// fixedString is a required argument that E2B cannot change.
func fixedString(check stringCheck, description string) schema.StringAttribute {
	return schema.StringAttribute{
		Required: true, Validators: check.alone(), MarkdownDescription: description + changeReplaces,
		PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
	}
}

// forceDestroyFlag lifts a resource's refusal to destroy.
func forceDestroyFlag(description string) schema.BoolAttribute {
	return schema.BoolAttribute{
		Optional: true, Computed: true, Default: booldefault.StaticBool(false),
		MarkdownDescription: description + " It must be applied before the destroy. Default: `false`." + changeInPlace,
	}
}

// stableString is a computed attribute that lasts as long as the resource.
func stableString(description string) schema.StringAttribute {
	return schema.StringAttribute{
		Computed: true, MarkdownDescription: description,
		PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}
}

func stableSecret(description string) schema.StringAttribute {
	attribute := stableString(description)
	attribute.Sensitive = true
	return attribute
}

func stableInt64(description string) schema.Int64Attribute {
	return schema.Int64Attribute{
		Computed: true, MarkdownDescription: description,
		PlanModifiers: []planmodifier.Int64{int64planmodifier.UseStateForUnknown()},
	}
}

// timeLimit is the default of each entry in a resource's timeouts block.
type timeLimit time.Duration

func (l timeLimit) describeFor(operation string) string {
	return fmt.Sprintf("How long %s may take, waits for a quota included, as a duration such as `\"90s\"`. Default: `\"%.0fm\"`.",
		operation, time.Duration(l).Minutes())
}

func (l timeLimit) block(ctx context.Context) schema.Block {
	return timeouts.Block(ctx, timeouts.Opts{
		Create: true, CreateDescription: l.describeFor("a create") + changeInPlace,
		Update: true, UpdateDescription: l.describeFor("an update") + changeInPlace,
		Delete: true, DeleteDescription: l.describeFor("a destroy") + changeInPlace,
	})
}

// bound ends the context at the configured time, such as model.Timeouts.Create.
func (l timeLimit) bound(ctx context.Context, configured func(context.Context, time.Duration) (time.Duration, diag.Diagnostics)) (context.Context, context.CancelFunc) {
	// The block's validator has refused any value that does not parse.
	limit, _ := configured(ctx, time.Duration(l))
	return context.WithTimeout(ctx, limit)
}
