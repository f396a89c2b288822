package trace

// Expire forgets the results of earlier turns, once the data may have changed. A number repeated from one is then untraced.
func (e *Evidence) Expire() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.queries = nil
}
