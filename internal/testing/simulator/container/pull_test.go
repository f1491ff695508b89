package container

import "testing"

// Only the check is called, so nothing is dialled.
func TestOnlyLoopbackRegistriesAreAllowed(t *testing.T) {
	for address, allowed := range map[string]bool{
		"127.0.0.1:5000": true, "localhost:5000": true, "localhost": true, "[::1]:5000": true,
		"registry.invalid": false, "localhost.invalid:5000": false, "192.0.2.1:5000": false, "": false,
	} {
		if err := checkLoopback(address); (err == nil) != allowed {
			t.Errorf("%q: got %v, want allowed to be %t", address, err, allowed)
		}
	}
}
