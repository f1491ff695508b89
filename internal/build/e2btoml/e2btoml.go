// Package e2btoml reads the e2b.toml that E2B's older CLIs kept beside a Dockerfile.
package e2btoml

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// Config holds the template's settings. A setting that is absent or blank is zero.
type Config struct {
	TemplateID string
	Name       string
	Dockerfile string
	StartCmd   string
	ReadyCmd   string
	CPUCount   int64
	MemoryMB   int64
}

type file struct {
	TemplateID text  `toml:"template_id"`
	Name       text  `toml:"template_name"`
	Dockerfile text  `toml:"dockerfile"`
	StartCmd   text  `toml:"start_cmd"`
	ReadyCmd   text  `toml:"ready_cmd"`
	CPUCount   count `toml:"cpu_count"`
	MemoryMB   count `toml:"memory_mb"`

	FormerID   formerText `toml:"id"`
	FormerName formerText `toml:"name"`
}

// Decode parses the file. It ignores unknown keys and tables, as E2B's CLI does.
func Decode(source string) (Config, error) {
	if strings.HasSuffix(source, ".toml") && !strings.ContainsAny(source, "=\n") {
		return Config{}, fmt.Errorf("this is a path, not the file's text. Pass file(%q)", source)
	}
	// A Windows checkout must give the same multi-line commands, since they are hashed.
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\uFEFF"), "\r\n", "\n")

	var f file
	if _, err := toml.Decode(source, &f); err != nil {
		return Config{}, located(source, err)
	}
	config := Config{
		TemplateID: strings.TrimSpace(string(cmp.Or(f.TemplateID, text(f.FormerID)))),
		// E2B trimmed and lower-cased the name when it stored it.
		Name:       strings.ToLower(strings.TrimSpace(string(cmp.Or(f.Name, text(f.FormerName))))),
		Dockerfile: strings.ReplaceAll(string(f.Dockerfile), `\`, "/"),
		StartCmd:   string(f.StartCmd), ReadyCmd: string(f.ReadyCmd),
		CPUCount: int64(f.CPUCount), MemoryMB: int64(f.MemoryMB),
	}
	if config == (Config{}) {
		return config, errors.New("this is no e2b.toml: it has no template_id, template_name, dockerfile or other setting above its first [table]")
	}
	return config, nil
}

func located(source string, err error) error {
	parse, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return err
	}
	// The parser's own line number is one too high for an error at the end of a line.
	line := 1 + strings.Count(source[:min(max(parse.Position.Start, 0), len(source))], "\n")
	if parse.LastKey == "" {
		return fmt.Errorf("line %d: %s", line, parse.Message)
	}
	return fmt.Errorf("line %d, at %s: %s", line, parse.LastKey, parse.Message)
}

type text string

func (t *text) UnmarshalTOML(value any) error {
	written, ok := value.(string)
	if !ok {
		return errors.New("it must be text in quotes")
	}
	if strings.TrimSpace(written) != "" {
		*t = text(written)
	}
	return nil
}

// formerText is the value of a key that older CLIs used. It ignores a value that is not a string, because
// the user may have reused that key for a table.
type formerText text

func (t *formerText) UnmarshalTOML(value any) error {
	if _, isText := value.(string); !isText {
		return nil
	}
	return (*text)(t).UnmarshalTOML(value)
}

// count is an integer that may also be written as "2" or 2.0.
type count int64

func (c *count) UnmarshalTOML(value any) error {
	if whole, ok := value.(float64); ok && whole == math.Trunc(whole) {
		value = strconv.FormatFloat(whole, 'f', 0, 64)
	}
	number, err := strconv.ParseInt(strings.TrimSpace(fmt.Sprint(value)), 10, 32)
	if err != nil || number < 1 {
		return fmt.Errorf("it must be a whole number above 0, without a unit, not %v", value)
	}
	*c = count(number)
	return nil
}
