package account_test

import (
	"os"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestMain(m *testing.M) { os.Exit(tftest.Main(m)) }
