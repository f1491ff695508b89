package e2b

import (
	"encoding/json"
	"slices"
)

// AllTraffic is the only spelling of "every address" that E2B takes.
const AllTraffic = "0.0.0.0/0"

// BlocksInternet reports whether allow_internet_access is false and certainly in force.
// A network update that omits the flag lifts the block, and reads go on reporting it. So the flag
// counts only on a sandbox that has no network, and thus had no update, or that also has the deny-all.
func (s Sandbox) BlocksInternet() bool {
	return !s.HasInternetAccess() && (!s.HasNetwork || slices.Contains(s.Network.DenyOut, AllTraffic))
}

// UnmarshalJSON also sets HasNetwork and EgressUnconfirmed.
func (s *Sandbox) UnmarshalJSON(data []byte) error {
	type fields Sandbox
	wire := struct {
		*fields
		Network *Network `json:"network"`
	}{fields: (*fields)(s)}
	if err := json.Unmarshal(data, &wire); err != nil {
		return err
	}
	if s.HasNetwork = wire.Network != nil; s.HasNetwork {
		s.Network = *wire.Network
		// A resume puts the stored rules in force, so those of a paused sandbox are not in doubt.
		s.EgressUnconfirmed = s.Network.takeMark() && s.State == Running
	}
	return nil
}
