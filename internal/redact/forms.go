package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	// schemeAndToken matches a header value such as "Bearer abc".
	schemeAndToken = regexp.MustCompile(`^([\w-]+) +(\S+)$`)
	// parameter matches a value in a query or a cookie.
	parameter  = regexp.MustCompile(`\w="?([^\s"&;,]+)`)
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"\s*:?`)
)

// forms returns the secret, and what else gives it away: the parts of it that
// a server may quote alone, and its base64.
func forms(secret string) []string {
	trimmed := strings.TrimSpace(secret)
	if trimmed == "" {
		return nil
	}
	// Short parts, such as a line with one brace, would match ordinary text.
	parts := slices.Concat(lines(trimmed), jsonValues(trimmed), parameters(trimmed), base64Forms(secret))
	parts = slices.DeleteFunc(parts, func(part string) bool { return len(part) < minAnywhere })
	return slices.Concat([]string{secret, trimmed}, credentials(trimmed), parts)
}

func lines(text string) []string {
	var trimmed []string
	for line := range strings.Lines(text) {
		trimmed = append(trimmed, strings.TrimSpace(line))
	}
	return trimmed
}

// jsonValues returns the lines of each string in a document such as a service account's key.
func jsonValues(document string) []string {
	if !json.Valid([]byte(document)) {
		return nil
	}
	var values []string
	for _, literal := range jsonString.FindAllString(document, -1) {
		var value string
		if json.Unmarshal([]byte(literal), &value) == nil { // a key ends in ":", and fails
			values = append(values, lines(value)...)
		}
	}
	return values
}

func parameters(text string) []string {
	if strings.Contains(text, "\n") {
		return nil
	}
	var values []string
	for _, match := range parameter.FindAllStringSubmatch(text, -1) {
		values = append(values, match[1])
	}
	if address, err := url.Parse(text); err == nil && address.Host != "" {
		values = append(values, address.Path)
	}
	return values
}

// credentials returns the token of a header value, or the password of a URL.
func credentials(text string) []string {
	if match := schemeAndToken.FindStringSubmatch(text); match != nil {
		scheme, token := match[1], match[2]
		if decoded, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "Basic") {
			_, password, _ := strings.Cut(string(decoded), ":")
			return []string{token, string(decoded), password}
		}
		return []string{token}
	}
	if address, err := url.Parse(text); err == nil {
		password, _ := address.User.Password()
		return []string{password}
	}
	return nil
}

// base64Forms covers the three ways in which a secret can line up inside a longer
// encoded text, such as "user:password". Each leaves out the characters that depend on its neighbours.
func base64Forms(secret string) []string {
	var encoded []string
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		encoded = append(encoded, encoding.EncodeToString([]byte(secret)))
		for offset := range 3 {
			text := encoding.EncodeToString(append(make([]byte, offset), secret...))
			encoded = append(encoded, text[(offset*8+5)/6:(offset+len(secret))*8/6])
		}
	}
	return encoded
}
