package recipe

import "regexp"

// bareShell matches a start command that only opens a shell or a REPL, with what the compiler puts before it.
var bareShell = regexp.MustCompile(`^\s*(export PATH=[^\s;]+; |env PATH=\S+ )?` +
	`((/usr)?/bin/(ba)?sh -c '?)?(exec )?` +
	`((/usr(/local)?)?/bin/)?((ba|da|a|z|k|fi)?sh|python[0-9.]*|node|irb|jshell)( (-[il]+|--login))*'?\s*$`)

// StartsNothing reports whether the recipe has no start command, or one that only waits for a person to type.
func (r *Recipe) StartsNothing() bool {
	return r.StartCmd == "" || bareShell.MatchString(r.StartCmd)
}
