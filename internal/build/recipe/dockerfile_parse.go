package recipe

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/buildkit/frontend/dockerfile/linter"
	"github.com/moby/buildkit/frontend/dockerfile/parser"
)

// parsedDockerfile is a Dockerfile as BuildKit's parser reads it.
type parsedDockerfile struct {
	file       Origin // without a line
	stages     []instructions.Stage
	globalArgs []instructions.ArgCommand
	escape     rune
}

func parseDockerfile(spec Spec) (*parsedDockerfile, error) {
	file, text, err := readDockerfile(spec)
	if err != nil {
		return nil, err
	}
	result, err := parser.Parse(strings.NewReader(text))
	if err != nil {
		return nil, syntaxProblem(atErrorLine(file, err), err)
	}
	// This linter reports nothing. Without one, BuildKit panics on a "# check=" comment.
	stages, globalArgs, err := instructions.Parse(result.AST, linter.New(&linter.Config{}))
	if err != nil {
		return nil, syntaxProblem(atErrorLine(file, err), err)
	}
	if len(stages) == 0 {
		return nil, file.problem("Invalid Dockerfile", "it has no FROM. Add one that names the base image.")
	}
	return &parsedDockerfile{file: file, stages: stages, globalArgs: globalArgs, escape: result.EscapeToken}, nil
}

// These detect a path given in dockerfile_content, or a Dockerfile's text given in dockerfile.
var (
	looksLikeText = regexp.MustCompile(`\n|^FROM \S`)
	looksLikePath = regexp.MustCompile(`(?i)^\S*dockerfile\S*\s*$`)
)

func readDockerfile(spec Spec) (file Origin, text string, err error) {
	switch {
	case looksLikeText.MatchString(spec.DockerfilePath):
		err = Origin{Attribute: "dockerfile"}.problem("The Dockerfile's text is given as its path", "give the file's path here, or its text in dockerfile_content.")
	case looksLikePath.MatchString(spec.DockerfileContent):
		err = Origin{Attribute: "dockerfile_content"}.problem("The Dockerfile's path is given as its text", "give the file's text here, or its path in dockerfile.")
	case spec.DockerfilePath == "":
		file = Origin{Attribute: "dockerfile_content", File: "dockerfile_content"}
		text, err = normalizeText(file, "Dockerfile", []byte(spec.DockerfileContent))
	default:
		file = Origin{Attribute: "dockerfile", File: filepath.Base(spec.DockerfilePath)}
		text, err = readText(file, "Dockerfile", spec.DockerfilePath)
	}
	return file, text, err
}

// parseTrigger reads the instruction after an ONBUILD.
func parseTrigger(origin Origin, expression string) (instructions.Command, error) {
	result, err := parser.Parse(strings.NewReader(expression))
	if err != nil {
		return nil, syntaxProblem(origin, err)
	}
	command, err := instructions.ParseCommand(result.AST.Children[0])
	if err != nil {
		return nil, syntaxProblem(origin, err)
	}
	return command, nil
}

// setOrigin makes an instruction the origin of the steps and problems that follow.
func (d *dockerfile) setOrigin(keyword string, location []parser.Range) {
	d.origin = d.file
	d.origin.Kind = strings.ToUpper(keyword)
	if len(location) > 0 {
		d.origin.Line = location[0].Start.Line
	}
}

func atErrorLine(file Origin, err error) Origin {
	if located, ok := errors.AsType[*parser.LocationError](err); ok && len(located.Locations) > 0 && len(located.Locations[0]) > 0 {
		file.Line = located.Locations[0][0].Start.Line
	}
	return file
}

// rewrites make BuildKit's messages fit to show. Some quote the Dockerfile's
// text, which may be a secret: a value whose line lacks its "\" looks like an
// unknown instruction.
var rewrites = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`^dockerfile parse error on line \d+: `), ""},
	{regexp.MustCompile(`^failed to process "(\\.|[^"\\])*": `), ""},
	{regexp.MustCompile(`(?s)^Syntax error - can't find = in .*`), "each word must be name=value; put quotes around a value with spaces"},
	{regexp.MustCompile(`(?s)^(invalid pattern|internal lexing of heredoc).*`), "$1"},
	{regexp.MustCompile(`^unknown instruction: (\S+) \(did you mean (\w+)\?\)$`), "unknown instruction $1; write $2, if that is what you meant"},
	{regexp.MustCompile(`(?s)^unknown instruction: .*`), `unknown instruction; check its spelling, and that the line before does not lack its "\"`},
	{regexp.MustCompile(`^unterminated heredoc`), "$0; end it with its marker alone on a line, with no spaces around it"},
	{regexp.MustCompile(`^file with no instructions`), "$0; start it with a FROM that names the base image"},
	{regexp.MustCompile(`^no build stage in current context`), "only ARG may come before the first FROM; add a FROM that names the base image"},
}

func syntaxProblem(origin Origin, err error) *Problem {
	message := err.Error()
	for _, rewrite := range rewrites {
		message = rewrite.pattern.ReplaceAllString(message, rewrite.replacement)
	}
	return origin.problem("Invalid Dockerfile", "%s.", message)
}
