package sample

import (
	"fmt"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	m.Run()
	fmt.Println("from TestMain")
}

func TestPasses(t *testing.T) { t.Log("chatter") }

func TestFails(t *testing.T) { t.Error("wrong answer") }

func TestSkips(t *testing.T) {
	t.Log("chatter")
	t.Skip("needs a moon")
}

func TestCrashes(t *testing.T) {
	t.Log("last words")
	os.Exit(3)
}
