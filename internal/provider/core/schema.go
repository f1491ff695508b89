package core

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
	ChangeRebuilds = " A change rebuilds in place."
	ChangeReplaces = " A change replaces the resource."
	ChangeInPlace  = " A change applies in place."
)

// ImmutableString is a required argument that E2B cannot change.
func ImmutableString(check StringCheck, description string) schema.StringAttribute {
	return schema.StringAttribute{
		Required: true, Validators: check.ForString(), MarkdownDescription: description + ChangeReplaces,
		PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
	}
}

// ForceDestroyFlag lifts a resource's refusal to destroy.
func ForceDestroyFlag(description string) schema.BoolAttribute {
	return schema.BoolAttribute{
		Optional: true, Computed: true, Default: booldefault.StaticBool(false),
		MarkdownDescription: description + " It must be applied before the destroy. Default: `false`." + ChangeInPlace,
	}
}

// StableString is a computed attribute that lasts as long as the resource.
func StableString(description string) schema.StringAttribute {
	return schema.StringAttribute{
		Computed: true, MarkdownDescription: description,
		PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}
}

func StableSecret(description string) schema.StringAttribute {
	attribute := StableString(description)
	attribute.Sensitive = true
	return attribute
}

func StableInt64(description string) schema.Int64Attribute {
	return schema.Int64Attribute{
		Computed: true, MarkdownDescription: description,
		PlanModifiers: []planmodifier.Int64{int64planmodifier.UseStateForUnknown()},
	}
}

// DefaultTimeout is the default of each entry in a resource's timeouts block.
type DefaultTimeout time.Duration

func (l DefaultTimeout) DescribeFor(operation string) string {
	return fmt.Sprintf("How long %s may take, waits for a quota included, as a duration such as `\"90s\"`. Default: `\"%.0fm\"`.",
		operation, time.Duration(l).Minutes())
}

func (l DefaultTimeout) Block(ctx context.Context) schema.Block {
	return timeouts.Block(ctx, timeouts.Opts{
		Create: true, CreateDescription: l.DescribeFor("a create") + ChangeInPlace,
		Update: true, UpdateDescription: l.DescribeFor("an update") + ChangeInPlace,
		Delete: true, DeleteDescription: l.DescribeFor("a destroy") + ChangeInPlace,
	})
}

// WithTimeout ends the context at the configured time, such as model.Timeouts.Create.
func (l DefaultTimeout) WithTimeout(ctx context.Context, configured func(context.Context, time.Duration) (time.Duration, diag.Diagnostics)) (context.Context, context.CancelFunc) {
	// The block's validator has refused any value that does not parse.
	limit, _ := configured(ctx, time.Duration(l))
	return context.WithTimeout(ctx, limit)
}

// CommandsAreLogged is part of the description of each argument that runs a command in a sandbox.
const CommandsAreLogged = "E2B logs each command with its environment, and any holder of the team's API key can read that log. "

const HeadersAreStored = " Values are stored in state, so use an `e2b_secret`'s `placeholder`."
