package image

import (
	"context"
	"sync"
)

// memo remembers answers, and failures too, so that many templates do not each wait for a server that is down.
type memo[K comparable, V any] struct {
	mutex   sync.Mutex
	answers map[K]*answer[V]
}

type answer[V any] struct {
	// turn is held while the other fields are used. Unlike a mutex, waiting for it can be canceled.
	turn  chan struct{}
	known bool
	value V
	err   error
}

func (m *memo[K, V]) get(ctx context.Context, key K, ask func() (V, error)) (V, error) {
	a := m.answerFor(key)
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		var none V
		return none, ctx.Err()
	}
	if !a.known {
		a.value, a.err = ask()
		a.known = a.err == nil || ctx.Err() == nil
	}
	return a.value, a.err
}

func (m *memo[K, V]) answerFor(key K) *answer[V] {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.answers == nil {
		m.answers = map[K]*answer[V]{}
	}
	if m.answers[key] == nil {
		m.answers[key] = &answer[V]{turn: make(chan struct{}, 1)}
	}
	return m.answers[key]
}
