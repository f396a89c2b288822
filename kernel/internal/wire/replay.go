package wire

import "sync"

// rememberedMessages is the size of jupyter_client's own history of signatures.
const rememberedMessages = 1 << 16

// signatureHistory holds the start of at least the last rememberedMessages signatures, and at most twice as many.
type signatureHistory struct {
	mu           sync.Mutex
	newer, older map[uint64]bool
}

// add reports whether the signature is new.
func (h *signatureHistory) add(signature uint64) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.newer[signature] || h.older[signature] {
		return false
	}
	if h.newer == nil || len(h.newer) == rememberedMessages {
		h.newer, h.older = map[uint64]bool{}, h.newer
	}
	h.newer[signature] = true
	return true
}
