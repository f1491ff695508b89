// Package functions has the provider's functions. They need no credentials and make no requests.
package functions

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/function"
)

// pureFunction implements a provider function from its definition and a Go function that computes its result.
type pureFunction[R any] struct {
	name       string
	definition function.Definition
	compute    func(context.Context, function.ArgumentsData) (R, *function.FuncError)
}

func (f pureFunction[R]) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = f.name
}

func (f pureFunction[R]) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = f.definition
}

func (f pureFunction[R]) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	result, failure := f.compute(ctx, req.Arguments)
	if failure == nil {
		failure = resp.Result.Set(ctx, result)
	}
	resp.Error = failure
}

// fromStringFunc adapts a Go function of one string for use as a pureFunction's compute.
func fromStringFunc[R any](compute func(string) (R, error)) func(context.Context, function.ArgumentsData) (R, *function.FuncError) {
	return func(ctx context.Context, arguments function.ArgumentsData) (result R, failure *function.FuncError) {
		var text string
		if failure = arguments.Get(ctx, &text); failure != nil {
			return result, failure
		}
		result, err := compute(text)
		return result, badArgument(0, err)
	}
}

// badArgument reports err at the argument with the given position, counted from 0. It returns nil if err is nil.
func badArgument(position int64, err error) *function.FuncError {
	if err == nil {
		return nil
	}
	return function.NewArgumentFuncError(position, err.Error())
}

// optionalArgument reads a variadic parameter that stands for one optional argument.
func optionalArgument[T any](name string, given []T, fallback T) (T, *function.FuncError) {
	switch len(given) {
	case 0:
		return fallback, nil
	case 1:
		return given[0], nil
	}
	return fallback, function.NewFuncError(fmt.Sprintf("give at most one %s, not %d", name, len(given)))
}

func textParameter(name, description string) function.Parameter {
	return function.StringParameter{Name: name, MarkdownDescription: description}
}

func numberParameter(name string, least, most int64, description string) function.Parameter {
	return function.Int64Parameter{
		Name: name, MarkdownDescription: description,
		Validators: []function.Int64ParameterValidator{int64validator.Between(least, most)},
	}
}

func portParameter() function.Parameter {
	return numberParameter("port", 1, 65535, "Port inside the sandbox, from 1 to 65535.")
}
