package provider

import (
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func TestTheTeamGuardHidesNoInterfaceOfAResource(t *testing.T) {
	for _, factory := range new(e2bProvider).Resources(t.Context()) {
		guarded, ok := factory().(guardedResource)
		if !ok {
			t.Fatalf("%T has no team guard", factory())
		}
		for _, optional := range []reflect.Type{
			reflect.TypeFor[resource.ResourceWithConfigValidators](), reflect.TypeFor[resource.ResourceWithMoveState](),
			reflect.TypeFor[resource.ResourceWithUpgradeIdentity](), reflect.TypeFor[resource.ResourceWithUpgradeState](),
		} {
			if reflect.TypeOf(guarded.fullResource).Implements(optional) && !reflect.TypeFor[guardedResource]().Implements(optional) {
				t.Errorf("guardedResource does not pass on %s, which %s implements", optional, guarded.typeName)
			}
		}
	}
}
