package templates

import (
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/builder"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

var errChangedSincePlan = errors.New("the template's files changed after the plan was made")

// templateDiagnostic turns an error into a diagnostic, attached to the argument that caused it if that is
// known.
func templateDiagnostic(summary string, err error) diag.Diagnostic {
	if problem, ok := errors.AsType[*recipe.Problem](err); ok {
		return diag.NewAttributeErrorDiagnostic(problemPath(problem), problem.Summary, problem.Detail)
	}
	if taken, ok := errors.AsType[*e2b.ExistsError](err); ok {
		return core.NameTakenDiagnostic("e2b_template", taken, "E2B would silently take it over: "+taken.Error(),
			"To force a rebuild of a template that is already in state, change rebuild_triggers; do not use -replace.")
	}
	if unverified, ok := errors.AsType[*builder.VerifyError](err); ok {
		return core.ErrorDiagnostic("The build failed verification", core.AtAttribute(path.Root("verify").AtListIndex(unverified.Index), err))
	}
	if errors.Is(err, layer.ErrChanged) || errors.Is(err, errChangedSincePlan) {
		return core.ErrorDiagnostic("Files changed during the apply", fmt.Errorf("%w\n\nNothing was built from them. Plan and apply again", err))
	}
	if argument := refusedArgument(err); argument != "" {
		return core.ErrorDiagnostic("E2B refused "+argument, core.AtAttribute(path.Root(argument), err))
	}
	return core.ErrorDiagnostic(summary, err)
}

// separateErrors returns each problem of a compile, so that it gets a diagnostic of its own.
func separateErrors(err error) []error {
	if problems := recipe.Problems(err); len(problems) > 1 {
		return core.ConvertAll(problems, func(problem *recipe.Problem) error { return problem })
	}
	return []error{err}
}

// filesDiagnostic reports a failure to compile the template at plan, with a hint if a file is missing.
func filesDiagnostic(err error) diag.Diagnostic {
	problem, ok := errors.AsType[*recipe.Problem](err)
	if ok && (errors.Is(err, recipe.ErrMissingInput) || errors.Is(err, layer.ErrNotFound)) {
		return diag.NewAttributeErrorDiagnostic(problemPath(problem), problem.Summary, problem.Detail+
			"\n\nIf the apply makes this file, put the ID of the resource that makes it in rebuild_triggers.")
	}
	return templateDiagnostic("Cannot read the template's files", err)
}

func problemPath(problem *recipe.Problem) path.Path {
	switch {
	case problem.Attribute == "":
		return path.Empty()
	case problem.Attribute != "step":
		return path.Root(problem.Attribute)
	case problem.Field == "":
		return path.Root("step").AtListIndex(problem.Step)
	}
	return path.Root("step").AtListIndex(problem.Step).AtName(problem.Field)
}

// refusedArgument returns the argument whose value E2B refused, or "" if the error is not about one.
func refusedArgument(err error) string {
	switch {
	case errors.Is(err, e2b.ErrBadCPUCount):
		return "cpu_count"
	case errors.Is(err, e2b.ErrBadMemory):
		return "memory_mb"
	case errors.Is(err, e2b.ErrBadFreeDisk):
		return "min_free_disk_mb"
	case errors.Is(err, e2b.ErrBadName):
		return "name"
	}
	return ""
}
