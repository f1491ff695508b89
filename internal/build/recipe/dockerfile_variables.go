package recipe

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	dockershell "github.com/moby/buildkit/frontend/dockerfile/shell"
)

var (
	// proxyArgs are passed to RUN without an ARG, in lower case and in upper case.
	proxyArgs = []string{"http_proxy", "https_proxy", "ftp_proxy", "no_proxy", "all_proxy"}
	// hasFallback finds the variables that may be unset, such as ${NAME:-default} and ${NAME:+text}.
	hasFallback = regexp.MustCompile(`\$\{(\w+):?[-+]`)
	// revealingMessage finds a ${NAME:?message} whose message holds a variable.
	revealingMessage = regexp.MustCompile(`\$\{\w+:?\?[^}]*\$`)

	upperName = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)
	lowerName = regexp.MustCompile(`^([a-z][a-z_]*|[0-9])$`)
	inWord    = regexp.MustCompile(`[A-Za-z0-9]$`)
	endsWord  = regexp.MustCompile(`(^|[\s"'/:=])$`)
)

func (d *dockerfile) resolveGlobals(target string) {
	d.globals = map[string]string{"TARGETSTAGE": target}
	for _, side := range []string{"BUILD", "TARGET"} {
		for suffix, value := range map[string]string{"PLATFORM": "linux/amd64", "OS": "linux", "ARCH": "amd64", "OSVERSION": "", "VARIANT": ""} {
			d.globals[side+suffix] = value
		}
	}
	for name, value := range d.spec.BuildArgs {
		if _, predefined := d.globals[name]; predefined || name == Unknown {
			d.globals[name] = value
		}
	}
	for _, command := range d.globalArgs {
		d.setOrigin(command.Name(), command.Location()[0].Start.Line)
		if err := d.declareArgs(command, d.globals, d.expandGlobal); err != nil {
			d.report(err)
			for _, arg := range command.Args {
				d.globals[arg.Key] = Unknown // so that its uses are not reported too
			}
		}
	}
}

// declareArgs adds ARGs to scope. Each value comes from build_args, or else from the ARG's default, or
// else from the global ARG of the same name.
func (d *dockerfile) declareArgs(command *instructions.ArgCommand, scope map[string]string, expand instructions.SingleWordExpander) error {
	if err := d.checkText(command.String()); err != nil {
		return err
	}
	for _, arg := range command.Args {
		if err := d.checkName(arg.Key); err != nil {
			return err
		}
		if value, given := d.spec.BuildArgs[arg.Key]; given {
			scope[arg.Key] = value
		} else if hasUnknownKeys(d.spec.BuildArgs) {
			scope[arg.Key] = Unknown
		} else if arg.Value != nil {
			value, err := expand(*arg.Value)
			if err != nil {
				return err
			}
			scope[arg.Key] = value
		} else if value, global := d.globals[arg.Key]; global {
			scope[arg.Key] = value
		}
		d.declared[arg.Key] = true
		d.checkArgForSecret(arg.Key, scope[arg.Key])
	}
	return nil
}

func (d *dockerfile) compileEnv(command *instructions.EnvCommand) error {
	// The parser has already replaced what is not UTF-8, so check the line as written.
	if err := d.checkText(command.String()); err != nil {
		return err
	}
	if err := command.Expand(d.expand); err != nil {
		return err
	}
	var pairs []string
	for _, pair := range command.Env {
		if err := d.checkName(pair.Key); err != nil {
			return err
		}
		d.scope[pair.Key] = pair.Value
		pairs = append(pairs, pair.Key, pair.Value)
	}
	return d.out.setEnv(pairs)
}

func (d *dockerfile) checkName(name string) error {
	if name == "" || name[0] == '-' || strings.Contains(name, "=") {
		return d.origin.problem("Invalid variable name", `a name cannot be empty, start with "-" or hold "=".`)
	}
	return nil
}

// runVariables returns what RUN must see beyond the ENV that E2B gives it.
func (d *dockerfile) runVariables() map[string]string {
	variables := d.pathVariable()
	for _, given := range slices.Sorted(maps.Keys(d.spec.BuildArgs)) {
		if lower := strings.ToLower(given); slices.Contains(proxyArgs, lower) && d.spec.BuildArgs[given] != "" {
			for _, name := range []string{lower, strings.ToUpper(lower)} {
				if _, set := d.scope[name]; !set {
					variables[name] = d.spec.BuildArgs[given]
				}
			}
		}
	}
	for name := range d.declared {
		value, set := d.scope[name]
		d.noteUnknown(value, d.recipe.Env[name])
		if envValue, isEnv := d.recipe.Env[name]; set && (!isEnv || envValue != value) {
			variables[name] = value
		}
	}
	return variables
}

// warnOfUnusedArgs counts an ARG in any stage as a use, so that one map serves every target.
func (d *dockerfile) warnOfUnusedArgs() {
	unused := maps.Clone(d.spec.BuildArgs)
	var commands []instructions.Command
	for _, inherited := range d.triggers {
		commands = append(commands, &instructions.OnbuildCommand{Expression: inherited.expression})
	}
	for _, stage := range d.stages {
		for _, node := range stage.nodes {
			commands = append(commands, parseCommand(node))
		}
	}
	for _, command := range commands {
		if trigger, ok := command.(*instructions.OnbuildCommand); ok {
			command, _ = parseTrigger(d.file, trigger.Expression) // a syntax error is reported if the trigger runs
		}
		if declaration, ok := command.(*instructions.ArgCommand); ok {
			for _, arg := range declaration.Args {
				delete(unused, arg.Key)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unused)) {
		if _, global := d.globals[name]; !global && !slices.Contains(proxyArgs, strings.ToLower(name)) {
			d.addWarning(Origin{Attribute: "build_args"}.problem("Unused build argument",
				"%s has no ARG %s. Declare it there, or remove it.", d.file, name))
		}
	}
}

// expandGlobal resolves a word outside any stage, where the base's environment plays no part.
func (d *dockerfile) expandGlobal(word string) (string, error) {
	result, err := d.runLexer(dockershell.NewLex(d.escape), word, d.globals)
	for _, name := range d.undefinedVariables(word, result) {
		d.warn("Undefined variable", "%s is taken as empty. Declare it with an ARG before the first FROM.", describeVariable(word, name))
	}
	return result.Result, err
}

func (d *dockerfile) expand(word string) (string, error) {
	return d.expandInStage(dockershell.NewLex(d.escape), d.escape, word)
}

// expandQuietly expands a word that has no effect on the template, so it does not warn of undefined
// variables.
func (d *dockerfile) expandQuietly(word string) (string, error) {
	result, err := d.runLexer(dockershell.NewLex(d.escape), word, d.scope)
	return result.Result, err
}

// expandHeredoc leaves quotes in place.
func (d *dockerfile) expandHeredoc(body string) (string, error) {
	lexer := dockershell.NewLex('\\')
	lexer.SkipProcessQuotes = true
	return d.expandInStage(lexer, '\\', body)
}

func (d *dockerfile) expandInStage(lexer *dockershell.Lex, escape rune, word string) (string, error) {
	result, err := d.runLexer(lexer, word, d.scope)
	advice := "If the base image sets it, give its value in base_env or set " + dockerMode + ". Otherwise declare"
	if d.recipe.Docker {
		advice = "Declare"
	}
	for _, name := range d.undefinedVariables(word, result) {
		d.warn("Undefined variable",
			`%s is taken as empty. %s it with ARG or ENV in this stage, give it a fallback as in ${NAME:-}, or write "%c$" for a dollar sign.`,
			describeVariable(word, name), advice, escape)
	}
	return result.Result, err
}

// describeVariable names a variable for a warning. It withholds the name if that could be the rest of a
// password that contains a "$".
func describeVariable(word, name string) string {
	before, _, _ := strings.Cut(word, "$"+name)
	if strings.Contains(word, "${"+name) || upperName.MatchString(name) && !inWord.MatchString(before) || lowerName.MatchString(name) && endsWord.MatchString(before) {
		return "$" + name
	}
	return `what follows a "$"`
}

// undefinedVariables returns the variables of a word that have no value, no ARG and no fallback.
func (d *dockerfile) undefinedVariables(word string, result dockershell.ProcessWordResult) []string {
	for _, match := range hasFallback.FindAllStringSubmatch(word, -1) {
		delete(result.Unmatched, match[1])
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(result.Unmatched)), func(name string) bool { return d.declared[name] })
}

func (d *dockerfile) runLexer(lexer *dockershell.Lex, word string, scope map[string]string) (dockershell.ProcessWordResult, error) {
	result, err := lexer.ProcessWordWithMatches(word, meter(word, scope, &d.expanded))
	switch {
	case !utf8.ValidString(word): // the lexer would replace the bytes silently
		return result, d.origin.problem("The Dockerfile is not UTF-8 text", "save it as UTF-8.")
	case d.expanded > maxExpanded:
		return result, d.origin.problem("Variables are too large", "together they expand to more than %d MiB. Put large values in files.", maxExpanded>>20)
	case d.usesUnknown(scope, result.Matched, result.Unmatched):
		return dockershell.ProcessWordResult{Result: Unknown}, nil
	case err != nil && revealingMessage.MatchString(word):
		return result, d.origin.problem("Invalid Dockerfile", "a required variable has no value. Give it one in build_args.")
	case err != nil:
		return result, syntaxProblem(d.origin, err)
	}
	return result, nil
}
