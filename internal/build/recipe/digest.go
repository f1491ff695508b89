package recipe

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strconv"
)

// digestVersion names the scheme. Changing the scheme rebuilds every template.
const digestVersion = "terraform-provider-e2b/recipe/v1"

const shortDigestLength = 12

// Digest returns a hex SHA-256 of all that E2B is sent: the base, the steps,
// their files, and the start and ready commands.
func (r *Recipe) Digest() string { return digest(r.fields()...) }

func (r *Recipe) fields() []string {
	return append([]string{r.FromImage, r.FromTemplate, r.StartCmd, r.ReadyCmd}, stepFields(r.Steps)...)
}

// Summary returns one line for the base, one for each instruction or block that emits steps, and one each
// for the start and ready commands. A line holds the part's location, kind and digest, but none of its
// values.
func (r *Recipe) Summary() []string {
	var lines []string
	add := func(origin Origin, fields ...string) {
		lines = append(lines, origin.String()+" "+digest(fields...)[:shortDigestLength])
	}
	add(r.baseOrigin, r.FromImage, r.FromTemplate)
	for rest := r.Steps; len(rest) > 0; {
		origin, count := rest[0].Origin, 1
		for count < len(rest) && rest[count].Origin == origin {
			count++
		}
		if origin != (Origin{}) {
			add(origin, stepFields(rest[:count])...)
		}
		rest = rest[count:]
	}
	if r.StartCmd != "" {
		add(r.startOrigin, r.StartCmd)
	}
	if r.ReadyCmd != "" {
		add(Origin{Attribute: "ready_cmd"}, r.ReadyCmd)
	}
	return lines
}

func stepFields(steps []Step) []string {
	var fields []string
	for _, step := range steps {
		filesHash := ""
		if step.Layer != nil {
			filesHash = step.Layer.Hash()
		}
		fields = append(fields, step.Type, filesHash, strconv.Itoa(len(step.Args)))
		fields = append(fields, step.Args...)
	}
	return fields
}

// digest hashes a list of fields. Each is prefixed with its length, so that different lists cannot
// collide.
func digest(fields ...string) string {
	hash := sha256.New()
	for _, field := range append([]string{digestVersion}, fields...) {
		hash.Write(append(binary.BigEndian.AppendUint64(nil, uint64(len(field))), field...))
	}
	return hex.EncodeToString(hash.Sum(nil))
}
