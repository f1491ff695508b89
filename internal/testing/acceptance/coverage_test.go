package acceptance_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/e2b-tf/terraform-provider-e2b/internal/provider"
)

func providerTypes(t *testing.T) *tfprotov6.GetMetadataResponse {
	t.Helper()
	metadata, err := provider.NewServer("test").GetMetadata(t.Context(), &tfprotov6.GetMetadataRequest{})
	must(t, err)
	if len(metadata.Resources) == 0 {
		t.Fatalf("the provider lists no resources: %v", metadata.Diagnostics)
	}
	return metadata
}

// functionNames returns the names of this package's functions.
func functionNames(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("*_test.go")
	must(t, err)
	var names []string
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		must(t, err)
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				names = append(names, function.Name.Name)
			}
		}
	}
	return names
}

func TestEveryTypeHasAnAcceptanceTest(t *testing.T) {
	names := functionNames(t)
	check := func(typeName, kind string) {
		want := "TestAcc"
		for word := range strings.SplitSeq(strings.TrimPrefix(typeName, "e2b_"), "_") {
			want += strings.ToUpper(word[:1]) + word[1:]
		}
		want += kind
		if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, want) }) {
			t.Errorf("%s has no acceptance test; add %s", typeName, want)
		}
	}
	types := providerTypes(t)
	for _, each := range types.Resources {
		check(each.TypeName, "Resource")
	}
	for _, each := range types.DataSources {
		check(each.TypeName, "DataSource")
	}
	for _, each := range types.Actions {
		check(each.TypeName, "Action")
	}
	for _, each := range types.EphemeralResources {
		check(each.TypeName, "EphemeralResource")
	}
	for _, each := range types.ListResources {
		check(each.TypeName, "ListResource")
	}
}

func TestEveryResourceHasASweeper(t *testing.T) {
	for _, each := range providerTypes(t).Resources {
		hasSweeper := slices.ContainsFunc(sweepers, func(sw sweeper) bool { return sw.resourceType == each.TypeName })
		if !hasSweeper && needsNoSweeper[each.TypeName] == "" {
			t.Errorf("%s has no sweeper; add one to sweepers, or the reason to needsNoSweeper", each.TypeName)
		}
	}
}
