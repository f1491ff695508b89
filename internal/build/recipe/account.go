package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const (
	rootName    = "root"
	defaultName = "user"
)

var (
	rootAccount    = account{user: rootName}
	defaultAccount = account{user: defaultName}

	// E2B pastes names into scripts without quotes, so only these characters are safe.
	accountName   = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.@-]*$`)
	errBadAccount = errors.New(`write a user as "name", "uid", "name:group" or "uid:gid", in letters, digits and "_.@-"`)
)

// account is a user and, if one was given, a group: each a name or a number.
type account struct {
	user, group string
}

func parseAccount(text string) (account, error) {
	user, group, _ := strings.Cut(text, ":")
	if !accountName.MatchString(user) || group != "" && !accountName.MatchString(group) {
		return account{}, errBadAccount
	}
	if user == "0" {
		user = rootName
	}
	if group == "0" {
		group = rootName
	}
	return account{user: user, group: group}, nil
}

// withDefaultUser returns text with root as its user if it names none, as Docker does.
func withDefaultUser(text string) string {
	if text == "" || text[0] == ':' {
		return rootName + text
	}
	return text
}

func isNumber(text string) bool {
	return text != "" && strings.Trim(text, "0123456789") == ""
}

// effectiveGroup is the group that the account's files get. It defaults to the group named like the user.
func (a account) effectiveGroup() string { return cmp.Or(a.group, a.user) }

// String gives the account as USER and --chown take it.
func (a account) String() string { return strings.TrimSuffix(a.user+":"+a.group, ":") }

func (a account) owner() string { return a.user + ":" + a.effectiveGroup() }

// sameNameGroupScript creates a group named like the user, as an alias of the user's primary group. E2B
// assumes that such a group exists, which is not true of users such as "nobody".
func (a account) sameNameGroupScript() string {
	if a.group != "" || a == rootAccount || a == defaultAccount || isNumber(a.user) {
		return ""
	}
	return fmt.Sprintf(`getent group %[1]s >/dev/null || groupadd -o -g "$(id -g %[1]s)" %[1]s`, a.user)
}

// login returns the name under which E2B can run commands as a, and the script
// that sets it up. E2B looks users up by name alone, and takes no group.
func (a account) login() (name, script string) {
	switch {
	case isNumber(a.user):
		return a.numericLogin()
	case a.group == "" || a.owner() == rootAccount.owner() || a.owner() == defaultAccount.owner():
		return a.user, ""
	case isNumber(a.group):
		script = fmt.Sprintf("getent group %[1]s >/dev/null || groupadd -g %[1]s gid%[1]s; ", a.group)
	}
	return a.user, script + fmt.Sprintf("usermod -g %s %s", a.group, a.user)
}

// numericLogin creates a named account for a numeric user ID. It gets the groups and home that Docker
// would use: those of the existing account with that ID, or else root's group and "/".
func (a account) numericLogin() (name, script string) {
	name = "uid" + a.user
	field := func(database, key string, n int) string {
		return fmt.Sprintf("$(getent %s %s | cut -d: -f%d)", database, key, n)
	}
	gid := field("passwd", a.user, 4)
	switch {
	case isNumber(a.group):
		name, gid = name+"-"+a.group, a.group
	case a.group != "":
		name, gid = name+"-"+a.group, field("group", a.group, 3)
	}
	groupsOption := ""
	if a.group == "" { // with a group, Docker gives no supplementary ones
		gid += fmt.Sprintf(`; gid=${gid:-0}; groups=$(id -G "%s" 2>/dev/null | tr ' ' ,)`, field("passwd", a.user, 1))
		groupsOption = ` ${groups:+-G "$groups"}`
	}
	return name, fmt.Sprintf(
		`getent passwd %[1]s >/dev/null || { gid=%[3]s; home=%[4]s; groupadd -o -g "$gid" %[1]s && useradd -o -l -M -u %[2]s -g %[1]s%[5]s -d "${home:-/}" -s /bin/bash %[1]s; }`,
		name, a.user, gid, field("passwd", a.user, 6), groupsOption)
}

// setUpAccount emits the step, if any, that lets E2B run commands as the account. It returns the account
// under the name that E2B can look up.
func (c *compiler) setUpAccount(text string) (account, error) {
	a, err := parseAccount(text)
	if err != nil {
		return a, c.origin.problem("Invalid user", "%v.", err)
	}
	name, script := a.login()
	if name != a.user {
		a = account{user: name, group: name}
	}
	if script == "" {
		return a, nil
	}
	return a, c.emit("RUN", script, rootName)
}

func (c *compiler) setUser(text string) (err error) {
	if c.user, err = c.setUpAccount(text); err != nil {
		return err
	}
	return c.emitStep(userStep(c.user.user))
}

func userStep(name string) Step { return Step{Type: "USER", Args: []string{name}} }
