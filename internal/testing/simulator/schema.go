package simulator

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"mime"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const requestErrorPrefix = "validation error: error in openapi3filter.RequestError: "

// decode checks a request's body in the words of the real server's validator,
// and decodes it. Unknown fields are ignored. The schema is T, with these rules
// in `check` tags:
//
//	required, nullable
//	cloud          unknown to a self-hosted server
//	min=, max=     bounds of an integer, or of the integers in a list
//	maxlen=        of a string, a list or a map
//	pattern=       of a string
func decode[T any](c *call, schema string) (T, error) {
	var body T
	refuse := func(format string, args ...any) (T, error) {
		return body, badRequest(requestErrorPrefix+"request body has an error: "+format, args...)
	}
	if len(c.body) == 0 {
		return refuse("value is required but missing")
	}
	if kind, _, _ := mime.ParseMediaType(c.Header.Get("Content-Type")); kind != "application/json" {
		return refuse("header Content-Type has unexpected value %q", c.Header.Get("Content-Type"))
	}
	var document any
	decoder := json.NewDecoder(bytes.NewReader(c.body))
	decoder.UseNumber()
	if err := decoder.Decode(&document); err != nil {
		return refuse("failed to decode request body: %v", err)
	}
	if complaint := (checker{cloud: c.cloud}).value(document, reflect.TypeFor[T](), nil); complaint != "" {
		return body, schemaError(schema, complaint)
	}
	if err := json.Unmarshal(encode(document), &body); err != nil {
		return body, badRequest("Error when parsing request: %v", err)
	}
	return body, nil
}

func schemaError(schema, complaint string) error {
	return badRequest(requestErrorPrefix+"request body has an error: doesn't match schema #/components/schemas/%s: %s", schema, complaint)
}

// decodeOptional is decode for a body that may be left out.
func decodeOptional[T any](c *call, schema string) (T, error) {
	if len(c.body) == 0 {
		var body T
		return body, nil
	}
	return decode[T](c, schema)
}

// rules are the parts of a `check` tag.
type rules []string

func (r rules) has(rule string) bool { return slices.Contains(r, rule) }

func (r rules) text(name string) string {
	for _, rule := range r {
		if value, ok := strings.CutPrefix(rule, name+"="); ok {
			return value
		}
	}
	return ""
}

func (r rules) number(name string, fallback int) int {
	if n, err := strconv.Atoi(r.text(name)); err == nil {
		return n
	}
	return fallback
}

// checker walks a JSON document. Its methods return a complaint, or "".
type checker struct {
	cloud bool
	path  string
}

func (c checker) at(key string) checker { return checker{c.cloud, c.path + "/" + key} }

func (c checker) complain(reason string) string {
	if reason == "" || c.path == "" {
		return reason
	}
	return fmt.Sprintf("Error at %q: %s", c.path, reason)
}

func (c checker) value(value any, t reflect.Type, r rules) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if value == nil {
		if r.has("nullable") {
			return ""
		}
		return c.complain("Value is not nullable")
	}
	switch t.Kind() {
	case reflect.Bool:
		if _, ok := value.(bool); !ok {
			return c.complain("value must be a boolean")
		}
		return ""
	case reflect.Int:
		return c.complain(checkInteger(value, r))
	case reflect.String:
		return c.complain(checkString(value, r))
	case reflect.Slice:
		return c.array(value, t.Elem(), r)
	}
	object, ok := value.(map[string]any)
	switch {
	case !ok:
		return c.complain("value must be an object")
	case t.Kind() == reflect.Map:
		return c.entries(object, t.Elem(), r)
	}
	return c.fields(object, t)
}

func (c checker) array(value any, element reflect.Type, r rules) string {
	items, ok := value.([]any)
	if !ok {
		return c.complain("value must be an array")
	}
	if most := r.number("maxlen", unbounded); len(items) > most {
		return c.complain(fmt.Sprintf("maximum number of items is %d", most))
	}
	bounds := filter(r, func(rule string) bool { return !strings.HasPrefix(rule, "maxlen=") })
	for i, item := range items {
		if complaint := c.at(strconv.Itoa(i)).value(item, element, bounds); complaint != "" {
			return complaint
		}
	}
	return ""
}

func (c checker) entries(object map[string]any, element reflect.Type, r rules) string {
	if most := r.number("maxlen", unbounded); len(object) > most {
		return c.complain(fmt.Sprintf("there must be at most %d properties", most))
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if complaint := c.at(key).value(object[key], element, nil); complaint != "" {
			return complaint
		}
	}
	return ""
}

// fields also drops from the object what this generation does not know.
func (c checker) fields(object map[string]any, t reflect.Type) string {
	for _, field := range reflect.VisibleFields(t) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		r := rules(strings.Split(field.Tag.Get("check"), ","))
		value, present := object[key]
		switch {
		case key == "":
		case r.has("cloud") && !c.cloud:
			delete(object, key)
		case present:
			if complaint := c.at(key).value(value, field.Type, r); complaint != "" {
				return complaint
			}
		case r.has("required"):
			return c.at(key).complain(missingProperty(key))
		}
	}
	return ""
}

func missingProperty(key string) string { return fmt.Sprintf("property %q is missing", key) }

func checkInteger(value any, r rules) string {
	number, _ := value.(json.Number)
	n, err := number.Int64()
	switch {
	case err != nil:
		return "value must be an integer"
	case n < math.MinInt32 || n > math.MaxInt32:
		return `integer doesn't match the format "int32": value should be between -2147483648 and 2147483647`
	}
	return checkRange(int(n), r.number("min", math.MinInt), r.number("max", unbounded))
}

func checkString(value any, r rules) string {
	text, ok := value.(string)
	most, pattern := r.number("maxlen", unbounded), r.text("pattern")
	switch {
	case !ok:
		return "value must be a string"
	case utf8.RuneCountInString(text) > most:
		return fmt.Sprintf("maximum string length is %d", most)
	case pattern != "" && !regexp.MustCompile(pattern).MatchString(text):
		return `string doesn't match the regular expression "` + pattern + `"`
	}
	return ""
}
