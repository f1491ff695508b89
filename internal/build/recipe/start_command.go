package recipe

import "regexp"

// bareShell matches a start command that only opens a shell or a REPL, with what the compiler puts before it.
// In Docker mode such a CMD is dropped, so a change here rebuilds the templates that it affects.
var bareShell = regexp.MustCompile(`^\s*(export PATH=[^\s;]+; |env PATH=\S+ )?` +
	`((/usr)?/bin/(ba)?sh -c '?)?(exec )?` +
	`((/usr(/local)?)?/bin/)?((ba|da|a|z|k|fi|pw|groovy)?sh|i?python|pypy|node|bun|deno|irb|jshell|php|perl|lua|julia|R|ghci|erl|iex)[0-9.]*` +
	`( (-[il]+|--login|-a|-de0))*'?\s*$`)

// StartsNothing reports whether the recipe has no start command, or one that only waits for a person to type.
func (r *Recipe) StartsNothing() bool {
	return r.StartCmd == "" || bareShell.MatchString(r.StartCmd)
}
