package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/e2b-tf/terraform-provider-e2b/internal/redact"
	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

func goJSON(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

// asciiJSON escapes as PHP and .NET do: slashes, and all that is not ASCII, in upper case.
func asciiJSON(text string) string {
	var encoded string
	for _, unit := range utf16.Encode([]rune(text)) {
		switch {
		case unit == '/':
			encoded += `\/`
		case unit < ' ' || unit > '~' || strings.ContainsRune(`"\+'`, rune(unit)):
			encoded += fmt.Sprintf(`\u%04X`, unit)
		default:
			encoded += string(rune(unit))
		}
	}
	return `"` + encoded + `"`
}

var encoders = []func(string) string{
	goJSON, asciiJSON, strconv.Quote, strconv.QuoteToASCII, url.QueryEscape, url.PathEscape, html.EscapeString, shell.Quote,
	func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" },
	strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", "$", "${E2B_UNSET:-$}").Replace,
}

// markers are in no escape and no surrounding text, so any that is left came from the secret.
const markers = "GHJKLMWXYZ"

func randomSecret(random *rand.Rand, size int) string {
	alphabet := []rune(markers + markers + "&\"'\\<>/+%$ =`\té😀")
	secret := make([]rune, size)
	for i := range secret {
		secret[i] = alphabet[random.IntN(len(alphabet))]
	}
	return "G" + string(secret) + "Z"
}

func countMarkers(text string) int {
	count := 0
	for _, marker := range markers {
		count += strings.Count(text, string(marker))
	}
	return count
}

func TestASecretIsHiddenUnderAnyThreeLayersOfEscaping(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		secret := randomSecret(random, 3+random.IntN(30))
		text := "password: " + secret + ";"
		for range random.IntN(4) {
			text = encoders[random.IntN(len(encoders))](text)
		}
		got := redact.New(secret).Text("bad " + text + " request")
		if countMarkers(got) > 0 || !strings.Contains(got, "password") || !strings.HasSuffix(got, " request") {
			t.Fatalf("secret %q in %s gave %s", secret, text, got)
		}
	}
}

func TestACutLeavesAtMostThreeCharactersOnEachSide(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 1500 {
		secret := randomSecret(random, 6+random.IntN(40))
		redactor, cut := redact.New(secret), random.IntN(len(secret))
		escaped := goJSON(secret)
		for _, text := range []string{
			"got " + secret[:cut], "got " + secret[:cut] + "... (9 more bytes)", secret[cut:] + " rest", "[stdout]: " + secret[cut:] + " rest",
			"got " + escaped[:random.IntN(len(escaped))] + " [truncated]",
		} {
			if got := redactor.Text(text); countMarkers(got) > 3 {
				t.Fatalf("secret %q in %q gave %q", secret, text, got)
			}
		}
	}
}

func TestText(t *testing.T) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	const account = `{"private_key_id": "0a1b2c3d", "private_key": "BEGIN\nMIIEvQIBADANBg\nEND\n"}`
	for _, c := range []struct{ secret, text, want string }{
		{"Bearer gw-4711", "token gw-4711 expired", "token [redacted] expired"},
		{"Basic " + encode("me:hunter2"), "hunter2 is wrong", "[redacted] is wrong"},
		{"a=1; session=4711abc", "no session 4711abc.", "no session [redacted]."},
		{"hunter2-hunter2", "auth " + encode("me:hunter2-hunter2"), "auth bWU6[redacted]"},
		{account, "key 0a1b2c3d: bad MIIEvQIBADANBg here", "key [redacted]: bad [redacted] here"},
		{"postgres://me:s3cret@db/x", "s3cret refused by postgres", "[redacted] refused by postgres"},
		{"https://h.test/T0/xyz", "url must start with https://", "url must start with https://"},
		{"first line\n}\nsecond", "} second }", "} [redacted] }"},
		{"p&w\"5", `{"password":"p\u0026w\"5"}`, `{"password":"[redacted]"}`},
		{"pass", "bad password pass.", "bad password [redacted]."},
		{"1", `env N=1 M=10 {"n":"1"}: exit status 1`, `env N=[redacted] M=10 {"n":"[redacted]"}: exit status 1`},
		{"0123456789abcdefghij", `got "012345678" and "bcdefghij" here`, `got "[redacted]" and "[redacted]" here`},
		{" ", "a b", "a b"},
	} {
		if got := redact.New(c.secret).Text(c.text); got != c.want {
			t.Errorf("secret %q: got %q, want %q", c.secret, got, c.want)
		}
	}
}

func TestARedactedErrorKeepsItsKind(t *testing.T) {
	err := redact.New("hunter2").Error(fmt.Errorf("hunter2: %w", fs.ErrNotExist))
	if !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestLooksSecret(t *testing.T) {
	for variable, want := range map[string]bool{
		"NPM_TOKEN=x": true, "dbPass=x": true, "AWS_SECRET_ACCESS_KEY=x": true, "OPENAI_API_KEY=x": true,
		"INDEX=https://me:pw@pypi.test": true, "X=ghp_" + strings.Repeat("a", 36): true,
		"NPM_TOKEN=": false, "USE_AUTH=true": false, "TOKEN_URL=https://a.test": false, "GPG_KEY=A035C8C1": false, "BYPASS=cache": false,
		"REPO=ssh://git@a.test:22/x": false, "REPO=https://me:$PW@a.test": false, "IMAGE=https://a.test:443/x@1": false,
	} {
		if name, value, _ := strings.Cut(variable, "="); redact.LooksSecret(name, value) != want {
			t.Errorf("%s: want %t", variable, want)
		}
	}
}
