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

// parsedDockerfile is a Dockerfile, and the state that all its stages share while they are compiled.
type parsedDockerfile struct {
	file       Origin // without a line
	stages     []stage
	globalArgs []*instructions.ArgCommand
	escape     rune

	// globals are the platform ARGs and those before the first FROM. declaredGlobals also has those
	// without a value.
	globals         map[string]string
	declaredGlobals map[string]bool
	expanded        int             // bytes that variables have given so far
	compiled        map[int]*Recipe // the stages that are copied from, by index
	problems        []*Problem
}

// stage is a FROM and the instructions after it.
type stage struct {
	name, base, platform string
	line                 int
	// nodes are parsed on each use, because expanding a command overwrites it.
	nodes []*parser.Node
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
	parsed := &parsedDockerfile{file: file, escape: result.EscapeToken}
	stagesAreClear := true
	for _, node := range result.AST.Children {
		if !parsed.add(node) {
			stagesAreClear = false
		}
	}
	switch {
	case !stagesAreClear:
		return nil, parsed.allErrors()
	case len(parsed.stages) == 0:
		return nil, file.problem("Invalid Dockerfile", "it has no FROM. Add one that names the base image.")
	}
	return parsed, nil
}

// add puts an instruction in its place, and reports its syntax error. It returns false if that error
// leaves it unclear which stages there are, or what they start from.
func (f *parsedDockerfile) add(node *parser.Node) bool {
	origin := f.file
	origin.Line = node.StartLine
	instruction, err := parseInstruction(node)
	if err != nil {
		f.report(syntaxProblem(origin, err))
	}
	from, isFrom := instruction.(*instructions.Stage)
	arg, isArg := instruction.(*instructions.ArgCommand)
	switch {
	case err != nil && (len(f.stages) == 0 || strings.EqualFold(node.Value, "from")):
		f.stages = append(f.stages, stage{}) // takes the instructions that follow
		return false
	case isFrom:
		f.stages = append(f.stages, stage{name: from.Name, base: from.BaseName, platform: from.Platform, line: node.StartLine})
	case len(f.stages) > 0:
		last := &f.stages[len(f.stages)-1]
		last.nodes = append(last.nodes, node)
	case isArg:
		f.globalArgs = append(f.globalArgs, arg)
	default:
		f.report(origin.problem("Invalid Dockerfile", "only ARG may come before the first FROM; add a FROM that names the base image."))
		f.stages = append(f.stages, stage{})
		return false
	}
	return true
}

// parseInstruction returns an *instructions.Stage or an instructions.Command.
func parseInstruction(node *parser.Node) (any, error) {
	// This linter reports nothing. Without one, BuildKit panics on a "# check=" comment.
	return instructions.ParseInstructionWithLinter(node, linter.New(&linter.Config{}))
}

// parseCommand returns nil for an instruction with a syntax error, which add has reported.
func parseCommand(node *parser.Node) instructions.Command {
	instruction, err := parseInstruction(node)
	if command, ok := instruction.(instructions.Command); ok && err == nil {
		return command
	}
	return nil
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
func (d *dockerfile) setOrigin(keyword string, line int) {
	d.origin = d.file
	if line > 0 { // from_image has no instructions
		d.origin.Kind, d.origin.Line = strings.ToUpper(keyword), line
	}
	if d.isStage() {
		d.origin.Stage = d.stageName(d.current)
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
	{regexp.MustCompile(`^failed to process "(\\.|[^"\\])*": `), ""},
	{regexp.MustCompile(`(?s)^Syntax error - can't find = in .*`), "each word must be name=value; put quotes around a value with spaces"},
	{regexp.MustCompile(`(?s)^(invalid pattern|internal lexing of heredoc).*`), "$1"},
	{regexp.MustCompile(`^unknown instruction: (\S+) \(did you mean (\w+)\?\)$`), "unknown instruction $1; write $2, if that is what you meant"},
	{regexp.MustCompile(`(?s)^unknown instruction: .*`), `unknown instruction; check its spelling, and that the line before does not lack its "\"`},
	{regexp.MustCompile(`^unterminated heredoc`), "$0; end it with its marker alone on a line, with no spaces around it"},
	{regexp.MustCompile(`^file with no instructions`), "$0; start it with a FROM that names the base image"},
}

func syntaxProblem(origin Origin, err error) *Problem {
	message := err.Error()
	for _, rewrite := range rewrites {
		message = rewrite.pattern.ReplaceAllString(message, rewrite.replacement)
	}
	return origin.problem("Invalid Dockerfile", "%s.", message)
}
