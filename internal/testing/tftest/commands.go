package tftest

// Run runs any CLI command to its end.
func (w *Workspace) Run(args ...string) Result {
	w.T.Helper()
	return w.Start(args...).Wait()
}

// TryPlan runs a plan, which may fail.
func (w *Workspace) TryPlan(args ...string) Result {
	w.T.Helper()
	return w.Run(append([]string{"plan", "-json"}, args...)...)
}

// Plan runs a plan, and ends the test if it fails.
func (w *Workspace) Plan(args ...string) Result {
	w.T.Helper()
	return w.TryPlan(args...).Succeeds()
}

// StartApply applies in the background.
func (w *Workspace) StartApply(args ...string) *Process {
	w.T.Helper()
	return w.Start(append([]string{"apply", "-json", "-auto-approve"}, args...)...)
}

// TryApply runs an apply, which may fail.
func (w *Workspace) TryApply(args ...string) Result {
	w.T.Helper()
	return w.StartApply(args...).Wait()
}

// Apply runs an apply, and ends the test if it fails or if the next plan is not empty.
func (w *Workspace) Apply(args ...string) Result {
	w.T.Helper()
	result := w.TryApply(args...).Succeeds()
	w.Settled()
	return result
}

// Settled checks that a plan is empty and makes no write.
func (w *Workspace) Settled() {
	w.T.Helper()
	before := len(w.Sim.Requests())
	w.TryPlan("-detailed-exitcode").Does().Succeeds()
	for _, request := range w.Sim.Requests()[before:] {
		if request.IsWrite() {
			w.T.Errorf("a plan made a write: %s %s", request.Method, request.Path)
		}
	}
}

// Destroy runs a destroy, which must succeed and leave nothing in state.
func (w *Workspace) Destroy() Result {
	w.T.Helper()
	result := w.TryApply("-destroy").Succeeds()
	Equal(w.T, "state after destroy", w.Addresses(), nil)
	return result
}

// Import runs the import command, which must succeed.
func (w *Workspace) Import(address, id string) {
	w.T.Helper()
	w.Run("import", "-no-color", address, id).Succeeds()
}
