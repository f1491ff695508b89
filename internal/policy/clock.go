package policy

import "time"

// ClockSlack is how far two clocks may differ and still agree, since E2B tells the time in whole seconds.
// It keeps a timeout of exactly the maximum compliant.
const ClockSlack = 3 * time.Second

// Clock is the range in which E2B's present time lies. A timeout that is too long at
// Earliest is reported. It is repaired only if it is too long even at Latest, since
// setting the maximum on a sandbox that has less left would lengthen its life.
type Clock struct{ Earliest, Latest time.Time }

// IsInDoubt reports whether the clocks that tell E2B's time disagree.
func (c Clock) IsInDoubt() bool { return c.Latest.Sub(c.Earliest) > ClockSlack }
