// Package guest models the inside of a build or a sandbox: its files,
// environment, user and working directory, and what E2B's build steps do to
// them. It runs nothing.
package guest

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	// DefaultUser is the account that E2B adds to every image.
	DefaultUser = "user"
	// StandardPath is the PATH of root's login shell.
	StandardPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

var accountName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_.-]*$`)

// Machine is the state that build steps change.
type Machine struct {
	// Env is the image's environment with the ENV steps applied.
	Env map[string]string
	// User runs the next step.
	User string
	// Workdir is empty until a WORKDIR step sets it.
	Workdir string

	files    tree
	accounts []string
	ran      []string
}

// Process is a command with the context that it would run in.
type Process struct {
	Command string
	User    string
	Workdir string
	Env     map[string]string
}

// New returns a Debian-like machine with an image's environment and accounts.
func New(env map[string]string, accounts ...string) *Machine {
	m := &Machine{
		Env:      map[string]string{},
		User:     DefaultUser,
		files:    stockTree(),
		accounts: append([]string{"root", DefaultUser}, accounts...),
	}
	maps.Copy(m.Env, env)
	return m
}

// Clone returns a machine that can change without affecting m.
func (m *Machine) Clone() *Machine {
	clone := *m
	clone.Env = maps.Clone(m.Env)
	clone.files = maps.Clone(m.files)
	clone.accounts = slices.Clone(m.accounts)
	clone.ran = slices.Clone(m.ran)
	return &clone
}

// SetEnv applies an ENV or ARG step. Values are expanded by a login shell of
// root that sees neither earlier ENV steps nor the image's environment.
func (m *Machine) SetEnv(args []string) error {
	if err := CheckEnvArgs(args); err != nil {
		return err
	}
	for pair := range slices.Chunk(args, 2) {
		value, err := expand(EscapeEnv(pair[1]), loginEnv(nil))
		if err != nil {
			return fmt.Errorf("failed to evaluate environment variable %s: %w", pair[0], err)
		}
		m.Env[pair[0]] = value
	}
	return nil
}

// CheckEnvArgs checks that an ENV or ARG step has pairs of a name and a value.
func CheckEnvArgs(args []string) error {
	if len(args) == 0 {
		return errors.New("ENV does not support passing no arguments")
	}
	if len(args)%2 != 0 {
		return errors.New("ENV requires both a key and value arguments")
	}
	return nil
}

// EscapeEnv returns an ENV value as the builder puts it between double quotes.
func EscapeEnv(value string) string { return envEscaper.Replace(value) }

// SetWorkdir applies a WORKDIR step. The builder makes the directory with the
// build's environment, and then enters it without.
func (m *Machine) SetWorkdir(args []string) error {
	if len(args) == 0 {
		return errors.New("WORKDIR requires a path argument")
	}
	dir := args[0]
	if !path.IsAbs(dir) {
		dir = path.Join("/", m.Workdir, dir)
	}
	made, err := expand(dir, loginEnv(m.Env))
	if err == nil {
		err = m.files.mkdirAll(made, m.User)
	}
	if err != nil {
		return fmt.Errorf("failed to create workdir: %w", err)
	}
	entered, err := expand(dir, loginEnv(nil))
	if err != nil || !m.files.isDir(entered) {
		return fmt.Errorf("error getting absolute path of workdir: cd: %s: No such file or directory", entered)
	}
	m.Workdir = strings.TrimSpace(path.Clean(entered))
	return nil
}

// SetUser applies a USER step, which knows accounts by name only and creates
// one that is missing.
func (m *Machine) SetUser(args []string) error {
	if len(args) == 0 {
		return errors.New("USER requires a username argument")
	}
	name := args[0]
	if !accountName.MatchString(name) {
		return fmt.Errorf("failed to create user: useradd: invalid user name '%s'", name)
	}
	m.User = name
	if m.HasAccount(name) {
		return nil
	}
	m.accounts = append(m.accounts, name)
	return m.files.mkdirAll(Home(name), name)
}

// Run returns the process that a RUN step would start.
func (m *Machine) Run(args []string) (Process, error) {
	if len(args) == 0 {
		return Process{}, errors.New("RUN requires command argument")
	}
	p := Process{Command: args[0], User: m.User, Env: maps.Clone(m.Env)}
	if len(args) > 1 {
		p.User = args[1]
	}
	if !accountName.MatchString(p.User) {
		return Process{}, fmt.Errorf("unauthenticated: invalid username: '%s'", p.User)
	}
	p.Workdir = m.Dir(p.User)
	if _, ok := p.Env["PATH"]; ok {
		p.Env["PATH"] += ":" + StandardPath
	}
	m.ran = append(m.ran, p.Command)
	return p, nil
}

// Reboot empties /tmp, as the restart before a build's last phase does.
func (m *Machine) Reboot() {
	maps.DeleteFunc(m.files, func(name string, _ File) bool { return strings.HasPrefix(name, "/tmp/") })
}

// Dir returns the directory in which the user's commands start.
func (m *Machine) Dir(user string) string {
	if m.Workdir != "" {
		return m.Workdir
	}
	return Home(user)
}

// HasAccount reports whether an account is known to exist.
func (m *Machine) HasAccount(name string) bool { return slices.Contains(m.accounts, name) }

// Mentions reports whether a RUN step named the text. Commands do not run, so
// this is the only sign that one made an account or a directory.
func (m *Machine) Mentions(text string) bool {
	return slices.ContainsFunc(m.ran, func(command string) bool { return strings.Contains(command, text) })
}

// Home returns a user's home directory.
func Home(user string) string {
	if user == "root" {
		return "/root"
	}
	return "/home/" + user
}

func loginEnv(extra map[string]string) map[string]string {
	env := map[string]string{
		"HOME": "/root", "PWD": "/root", "USER": "root", "LOGNAME": "root",
		"SHELL": "/bin/bash", "PATH": StandardPath,
	}
	maps.Copy(env, extra)
	return env
}
