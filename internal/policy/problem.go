package policy

// mostNamedInProblem keeps a Problem short, however long the list that it is about.
const mostNamedInProblem = 10

// Problem is an error or a warning about one argument of a policy or a network.
type Problem struct {
	// Argument is the argument at fault. Nested names are joined with dots, as in "network.allow_out".
	Argument string
	Summary  string
	// Detail says what is wrong and what to do about it.
	Detail string
	// Warning means that the input works, but probably not as its author meant.
	Warning bool
}

type problems []Problem

func (p *problems) addError(argument, summary, detail string) {
	*p = append(*p, Problem{Argument: argument, Summary: summary, Detail: detail})
}

func (p *problems) addWarning(argument, summary, detail string) {
	*p = append(*p, Problem{Argument: argument, Summary: summary, Detail: detail, Warning: true})
}
