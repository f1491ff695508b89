package team

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/fleet"
	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
)

func TestViolationsAreGroupedByRuleAndRemedy(t *testing.T) {
	violations := []policy.Violation{{SandboxID: "p", Rule: policy.RuleNetwork, Detail: "is open", Remedy: policy.LeftPaused}}
	for i := range 7 {
		violations = append(violations, policy.Violation{SandboxID: fmt.Sprint("s", i), Rule: policy.RuleNetwork, Detail: "is open", Remedy: policy.WillRepair})
	}
	want := `network: 7 sandboxes (an apply of this policy repairs it)
  s0 is open
  also s1, s2, s3, s4 and 2 more
network: 1 sandbox (left alone while paused)
  p is open`
	if got := describeViolations(violations); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestSandboxesThatFailInTheSameWayShareALine(t *testing.T) {
	forbidden := func(id string) fleet.Failure {
		return fleet.Failure{SandboxID: id, Err: fmt.Errorf("PUT %s is forbidden", id)}
	}
	got := repairFailure([]fleet.Failure{forbidden("s1"), {SandboxID: "s2", Err: errors.New("down")}, forbidden("s3"), forbidden("s4")}).Detail()
	if want := "s1: PUT s1 is forbidden\nThe same happened to s3, s4\nsandbox s2: down"; !strings.Contains(got, want) {
		t.Errorf("%q is not in %q", want, got)
	}
}
