package recipe

import (
	"errors"
	"fmt"
)

// ErrMissingInput matches a Problem caused by a Dockerfile or context that does not exist.
var ErrMissingInput = errors.New("input does not exist")

// Problem is an error or a warning about one argument. It never holds the value
// of an ENV or ARG, or the content of a file.
type Problem struct {
	// Attribute is the top-level argument at fault.
	Attribute string
	// If that is "step", Step is the block's index from 0, and Field is the
	// attribute within it, or empty for the whole block.
	Step  int
	Field string

	Summary string
	// Detail says where the problem is and how to fix it.
	Detail string
	// OutsideDigest marks a warning whose cause does not change the digest. Such a warning must be shown even
	// when nothing is rebuilt.
	OutsideDigest bool

	cause   error
	origin  Origin
	message string // Detail without the origin
}

func (p *Problem) Error() string { return p.Summary + ": " + p.Detail }

func (p *Problem) Unwrap() error { return p.cause }

// Problems returns each Problem in an error from Compile.
func Problems(err error) []*Problem {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []*Problem
		for _, one := range joined.Unwrap() {
			all = append(all, Problems(one)...)
		}
		return all
	}
	if problem, ok := errors.AsType[*Problem](err); ok {
		return []*Problem{problem}
	}
	return nil
}

// repeats reports whether two problems say the same of the same place, for whichever stage it was compiled.
func (p *Problem) repeats(other *Problem) bool {
	here, there := p.origin, other.origin
	here.Stage, there.Stage = "", ""
	return here == there && p.message == other.message
}

func (p *Problem) because(cause error) *Problem {
	p.cause = cause
	return p
}

func (o Origin) problem(summary, format string, args ...any) *Problem {
	p := &Problem{Attribute: o.Attribute, Step: o.Step, Summary: summary, origin: o, message: fmt.Sprintf(format, args...)}
	p.Detail = o.String() + ": " + p.message
	if o.Attribute == "step" {
		p.Field = o.Kind
	}
	return p
}
