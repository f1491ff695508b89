package provider

import (
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

func TestTheTeamGuardHidesNoInterfaceOfAResource(t *testing.T) {
	for _, factory := range new(e2bProvider).Resources(t.Context()) {
		guarded, ok := factory().(core.GuardedResource)
		if !ok {
			t.Fatalf("%T has no team guard", factory())
		}
		for _, optional := range []reflect.Type{
			reflect.TypeFor[resource.ResourceWithConfigValidators](), reflect.TypeFor[resource.ResourceWithMoveState](),
			reflect.TypeFor[resource.ResourceWithUpgradeIdentity](), reflect.TypeFor[resource.ResourceWithUpgradeState](),
		} {
			if reflect.TypeOf(guarded.Resource).Implements(optional) && !reflect.TypeFor[core.GuardedResource]().Implements(optional) {
				t.Errorf("guardedResource does not pass on %s, which %s implements", optional, guarded.TypeName)
			}
		}
	}
}
