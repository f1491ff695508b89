package simulator

import (
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const unbounded = math.MaxInt

// params reads query parameters, and keeps the first complaint in err. As on
// the real server, unknown ones are ignored.
type params struct {
	url.Values
	err error
}

// listFilters are the parameters that narrow a list, as opposed to paging or ordering it.
var listFilters = []string{"state", "metadata", "template", "startedAfter", "sandboxID", "name", "types", "level", "search", "start", "end"}

func (c *call) params() *params {
	query := c.URL.Query()
	if c.ignoresFilters {
		for _, name := range listFilters {
			query.Del(name)
		}
	}
	return &params{Values: query}
}

func (p *params) refuse(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *params) invalid(name, reason string) {
	p.refuse(badRequest(requestErrorPrefix+"parameter %q in query has an error: %s", name, reason))
}

// single returns a parameter that may be neither empty nor repeated.
func (p *params) single(name string) (string, bool) {
	switch {
	case !p.Has(name):
	case len(p.Values[name]) > 1:
		p.refuse(badRequest("validation error: Invalid format for parameter %[1]s: parameter '%[1]s' is not exploded, but is specified multiple times", name))
	case p.Get(name) == "":
		p.invalid(name, "empty value is not allowed")
	default:
		return p.Get(name), true
	}
	return "", false
}

func (p *params) require(name string) {
	if !p.Has(name) {
		p.invalid(name, "value is required but missing")
	}
}

func (p *params) integer(name string, fallback, least, most int) int {
	text, ok := p.single(name)
	if !ok {
		return fallback
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		p.invalid(name, "value "+text+": an invalid integer: invalid syntax")
	} else if reason := checkRange(n, least, most); reason != "" {
		p.invalid(name, reason)
	}
	return n
}

// oneOf returns the parameter, or the first of its allowed values when it is absent.
func (p *params) oneOf(name string, allowed ...string) string {
	text, ok := p.single(name)
	if !ok {
		return allowed[0]
	}
	if !slices.Contains(allowed, text) {
		p.invalid(name, notOneOf(allowed))
	}
	return text
}

// list returns a comma-separated parameter.
func (p *params) list(name string) []string {
	if text, ok := p.single(name); ok {
		return strings.Split(text, ",")
	}
	return nil
}

func (p *params) time(name string) time.Time {
	text, ok := p.single(name)
	at, err := time.Parse(time.RFC3339Nano, text)
	if ok && err != nil {
		p.invalid(name, `string doesn't match the format "date-time"`)
	}
	return at
}

func notOneOf(allowed []string) string {
	return "value is not one of the allowed values " + string(encode(allowed))
}

func checkRange(n, least, most int) string {
	switch {
	case n < least:
		return "number must be at least " + strconv.Itoa(least)
	case n > most:
		return "number must be at most " + strconv.Itoa(most)
	}
	return ""
}
