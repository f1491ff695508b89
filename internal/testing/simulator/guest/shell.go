package guest

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// envEscaper is what the builder does to an ENV value before quoting it.
var envEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", "$(", `\$(`)

var (
	variableName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]*`)
	bracedHead   = regexp.MustCompile(`^\{([a-zA-Z_][a-zA-Z0-9_]*|[0-9]+)(\}|:?[-=+?])`)

	// specialParameters hold what `bash -l -c` would, with a made-up process ID.
	specialParameters = map[byte]string{'$': "4242", '?': "0", '#': "0", '-': "hBc", '0': "/bin/bash", '@': "", '*': "", '!': ""}

	errRunsCommand = errors.New("the builder's shell would run part of it as a command")
)

// expand returns what bash makes of text between double quotes. Text that
// would leave the quotes or run a command is an error.
func expand(text string, env map[string]string) (string, error) {
	e := expander{rest: text, env: env}
	return e.word(false)
}

type expander struct {
	rest string
	env  map[string]string
}

// word reads to the end of the text, or of the enclosing ${...}.
func (e *expander) word(braced bool) (string, error) {
	var out strings.Builder
	for e.rest != "" {
		c := e.rest[0]
		e.rest = e.rest[1:]
		part, err := string([]byte{c}), error(nil)
		switch {
		case c == '}' && braced:
			return out.String(), nil
		case c == '"':
			err = errors.New("a double quote ends the quoting in the builder's shell")
		case c == '`':
			err = errRunsCommand
		case c == '\\':
			part, err = e.escape(braced)
		case c == '$':
			part, err = e.parameter()
		}
		if err != nil {
			return "", err
		}
		out.WriteString(part)
	}
	if braced {
		return "", errors.New("unexpected EOF while looking for matching `}'")
	}
	return out.String(), nil
}

func (e *expander) escape(braced bool) (string, error) {
	if e.rest == "" {
		return "", errors.New("a final backslash escapes the closing quote in the builder's shell")
	}
	next := e.rest[:1]
	switch {
	case next == "\n":
		e.rest = e.rest[1:]
		return "", nil
	case strings.ContainsAny(next, "$`\"\\"), braced && next == "}":
		e.rest = e.rest[1:]
		return next, nil
	}
	return `\`, nil
}

func (e *expander) parameter() (string, error) {
	if name := variableName.FindString(e.rest); name != "" {
		e.rest = e.rest[len(name):]
		return e.env[name], nil
	}
	if e.rest == "" {
		return "$", nil
	}
	c := e.rest[0]
	value, special := specialParameters[c]
	switch {
	case special, '1' <= c && c <= '9':
		e.rest = e.rest[1:]
		return value, nil
	case c == '(', c == '[':
		return "", errRunsCommand
	case c == '{':
		return e.braces()
	}
	return "$", nil
}

func (e *expander) braces() (string, error) {
	head := bracedHead.FindStringSubmatch(e.rest)
	if head == nil {
		return "", errors.New("bad substitution")
	}
	e.rest = e.rest[len(head[0]):]
	name, operator := head[1], head[2]
	value, set := e.env[name]
	if operator == "}" {
		return value, nil
	}
	word, err := e.word(true)
	if err != nil {
		return "", err
	}
	operator, emptyIsUnset := strings.CutPrefix(operator, ":")
	if emptyIsUnset {
		set = value != ""
	}
	switch {
	case set && operator == "+":
		return word, nil
	case set, operator == "+":
		return value, nil
	case operator == "?":
		return "", fmt.Errorf("%s: parameter null or not set", name)
	}
	return word, nil
}
