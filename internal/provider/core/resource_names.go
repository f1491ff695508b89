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

// createFailure returns the diagnostic for a failed create.
func (r *ResourceBase) createFailure(err error) diag.Diagnostic {
	taken, ok := errors.AsType[*e2b.ExistsError](err)
	if !ok {
		return ErrorDiagnostic("Cannot create "+r.TypeName, err)
	}
	return NameTakenDiagnostic(r.TypeName, taken, err.Error(), "")
}

// NameTakenDiagnostic reports that a name is in use. If the object that has the name can be imported as
// typeName, it shows how, followed by the hint.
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

// CheckAtPlan reports the result of a check that predicts whether a create will work. A taken name is a warning,
// since the same apply may free it. A missing feature or bad credentials are an error. Other failures are
// ignored, since they may have passed by the time of the apply.
func (r *ResourceBase) CheckAtPlan(err error, diags *diag.Diagnostics) {
	if _, taken := errors.AsType[*e2b.ExistsError](err); taken {
		diags.Append(AsWarning(r.createFailure(err), "The apply fails unless it frees the name first."))
	} else if errors.Is(err, e2b.ErrFeatureOff) || errors.Is(err, e2b.ErrUnknownRoute) || errors.Is(err, e2b.ErrUnauthorized) {
		diags.Append(r.createFailure(err))
	}
}

// CheckNameAtPlan runs check on the name argument of a resource that is about to be created, and passes the
// result to [ResourceBase.CheckAtPlan]. It does nothing while the name or the provider block is unknown.
func (r *ResourceBase) CheckNameAtPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
	check func(ctx context.Context, name string) error,
) {
	if r.API == nil || req.Plan.Raw.IsNull() || !req.State.Raw.IsNull() {
		return
	}
	var name types.String
	if !AppendFailed(&resp.Diagnostics, req.Plan.GetAttribute(ctx, path.Root("name"), &name)) && IsKnown(name) {
		r.CheckAtPlan(check(ctx, name.ValueString()), &resp.Diagnostics)
	}
}

// importAdvice shows the import block for an object that already exists.
func importAdvice(typeName, id string) string {
	return fmt.Sprintf("If this configuration already manages it, do not import it: Terraform would still destroy it under its old address. "+
		"After a rename, add a moved block. A replacement cannot reuse a name under create_before_destroy, which a resource inherits from those that depend on it.\n\n"+
		"Otherwise, to manage it here, import it, with this resource's name in place of NAME:\n\n  import {\n    to = %s.NAME\n    id = %q\n  }", typeName, id)
}
