package simulator

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"time"
)

// find returns the first match, or nil.
func find[T any](items []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func without[T comparable](items []T, unwanted T) []T {
	return filter(items, func(item T) bool { return item != unwanted })
}

// convert never returns nil, so that its result encodes as an array.
func convert[From, To any](items []From, to func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = to(item)
	}
	return converted
}

func randomID(length int) string { return strings.ToLower(rand.Text()[:length]) }

func randomHex(length int) string {
	raw := make([]byte, length/2)
	_, _ = rand.Read(raw) // It never fails.
	return hex.EncodeToString(raw)
}

// position is a place in a list that is ordered by time, and what a page token holds.
type position struct {
	at time.Time
	id string
}

func (p position) compare(other position) int {
	if c := p.at.Compare(other.at); c != 0 {
		return c
	}
	return strings.Compare(p.id, other.id)
}

// pageRequest is the paging parameters of a list request.
type pageRequest struct {
	limit     int
	ascending bool
	// after is nil for the first page.
	after *position
}

// page reads limit and nextToken. A token is tied to the order it was made for.
func (p *params) page(ascending bool) pageRequest {
	request := pageRequest{limit: p.integer("limit", 100, 1, 100), ascending: ascending}
	token := p.Get("nextToken")
	if token == "" {
		return request
	}
	raw, _ := base64.URLEncoding.DecodeString(token) // Junk fails the checks below.
	text, forAscending := strings.CutSuffix(string(raw), "__asc")
	stamp, id, ok := strings.Cut(text, "__")
	at, err := time.Parse(time.RFC3339Nano, stamp)
	if !ok || err != nil || forAscending != ascending {
		p.refuse(badRequest("Invalid next token"))
	}
	request.after = &position{at, id}
	return request
}

func (r pageRequest) token(last position) string {
	text := last.at.Format(time.RFC3339Nano) + "__" + last.id
	if r.ascending {
		text += "__asc"
	}
	return base64.URLEncoding.EncodeToString([]byte(text))
}

type positioned interface{ position() position }

func search[T positioned](items []T, p position) (int, bool) {
	return slices.BinarySearchFunc(items, p, func(item T, p position) int { return item.position().compare(p) })
}

// paginate returns a page of the items to keep, and the next page's token. The
// items are oldest first; it visits only those that the page spans.
func paginate[T positioned](items []T, r pageRequest, keep func(T) bool) (page []T, next string) {
	if r.after != nil {
		i, found := search(items, *r.after)
		switch {
		case !r.ascending:
			items = items[:i]
		case found:
			items = items[i+1:]
		default:
			items = items[i:]
		}
	}
	walk := slices.Backward(items)
	if r.ascending {
		walk = slices.All(items)
	}
	for _, item := range walk {
		if !keep(item) {
			continue
		}
		if len(page) == r.limit {
			return page, r.token(page[len(page)-1].position())
		}
		page = append(page, item)
	}
	return page, ""
}

// window returns at most limit items from an offset on.
func window[T any](items []T, offset, limit int) []T {
	items = items[min(offset, len(items)):]
	return append([]T{}, items[:min(limit, len(items))]...)
}
