package core

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// createFailure adds to a name that is taken the way to adopt its holder.
func (r *ResourceBase) createFailure(err error) diag.Diagnostic {
	taken, ok := errors.AsType[*e2b.ExistsError](err)
	if !ok {
		return ErrorDiagnostic("Cannot create "+r.TypeName, err)
	}
	return NameTakenDiagnostic(r.TypeName, taken, err.Error(), "")
}

// NameTakenDiagnostic offers an import, followed by the hint, if the name's holder is of the resource's own kind.
func NameTakenDiagnostic(typeName string, taken *e2b.ExistsError, cause, hint string) diag.Diagnostic {
	argument, advice := "name", "Choose another name."
	if taken.Kind == "tag" {
		argument = "tag"
	}
	if taken.Kind == "tag" || typeName == "e2b_"+taken.Kind {
		advice = strings.TrimSpace(importAdvice(typeName, taken.ID) + "\n\n" + hint)
	}
	return diag.NewAttributeErrorDiagnostic(path.Root(argument), fmt.Sprintf("A %s of this name already exists", taken.Kind), cause+".\n\n"+advice)
}

// CheckAtPlan reports at plan what a check says of a create. Other failures are left for the apply to meet.
func (r *ResourceBase) CheckAtPlan(err error, diags *diag.Diagnostics) {
	if _, taken := errors.AsType[*e2b.ExistsError](err); taken {
		diags.Append(AsWarning(r.createFailure(err), "The apply fails unless it frees the name first."))
	} else if errors.Is(err, e2b.ErrFeatureOff) || errors.Is(err, e2b.ErrUnknownRoute) || errors.Is(err, e2b.ErrUnauthorized) {
		diags.Append(r.createFailure(err))
	}
}

// CheckNameAtPlan is foresee for a new resource's `name`, once that and the provider block are known.
func (r *ResourceBase) CheckNameAtPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
	check func(*e2b.Client, context.Context, string) error,
) {
	if r.API == nil || req.Plan.Raw.IsNull() || !req.State.Raw.IsNull() {
		return
	}
	var name types.String
	if !AppendFailed(&resp.Diagnostics, req.Plan.GetAttribute(ctx, path.Root("name"), &name)) && IsKnown(name) {
		r.CheckAtPlan(check(r.API, ctx, name.ValueString()), &resp.Diagnostics)
	}
}
