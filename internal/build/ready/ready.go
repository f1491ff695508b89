// Package ready writes commands for a template's ready_cmd. Each checks once; E2B repeats it.
//
// Its output is part of content hashes: a change here rebuilds templates.
package ready

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

// Port succeeds once something listens on the TCP or UDP port.
func Port(port int64) string { return fmt.Sprintf(`[ -n "$(ss -Htuln sport = :%d)" ]`, port) }

// URL succeeds once a GET of the URL answers with the status.
func URL(address string, status int64) (string, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" || strings.Contains(address, " ") {
		return "", errors.New(`it must start with http:// or https:// and hold no spaces, such as "http://localhost:8000/health"`)
	}
	// Without -g, curl would expand brackets and braces.
	return fmt.Sprintf(`[ "$(curl -sg -m 10 -o /dev/null -w '%%{http_code}' %s)" = %d ]`, shell.Quote(address), status), nil
}

// File succeeds once the path exists.
func File(path string) (string, error) {
	if strings.TrimSpace(path) == "" || strings.HasPrefix(path, "~") || strings.ContainsRune(path, 0) {
		return "", errors.New(`it must be a path written in full, such as "/home/user/ready"; "~" is not expanded`)
	}
	return "[ -e " + shell.Quote(path) + " ]", nil
}

// Process succeeds once a process has the text in its name.
func Process(name string) (string, error) {
	if strings.TrimSpace(name) == "" || strings.ContainsAny(name, "/\n\x00") {
		return "", errors.New(`it must be a program's name without its folder or arguments, such as "nginx"`)
	}
	// Linux keeps only this much of a name, so a longer pattern would never match.
	const keptBytes = 15
	name = strings.ToValidUTF8(name[:min(len(name), keptBytes)], "")
	return "pgrep -- " + shell.Quote(regexp.QuoteMeta(name)) + " > /dev/null", nil
}
