package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"plimsoll.dev/plimsoll/config"
	"plimsoll.dev/plimsoll/internal/testenv"
)

func manual(t *testing.T) string {
	pages, err := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	testenv.Must(t, err)
	var all []byte
	for _, page := range pages {
		text, err := os.ReadFile(page)
		testenv.Must(t, err)
		all = append(all, text...)
	}
	return string(all)
}

func TestEveryKeyIsInTheManual(t *testing.T) {
	text := manual(t)
	var check func(path string, section reflect.Type)
	check = func(path string, section reflect.Type) {
		for section.Kind() == reflect.Pointer || section.Kind() == reflect.Slice {
			section = section.Elem()
		}
		if section.Kind() != reflect.Struct {
			return
		}
		for field := range section.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if key != "" && !regexp.MustCompile("[`.]"+key+"[`.]|\\b"+key+":").MatchString(text) {
				t.Errorf("the manual does not mention %s%s", path, key)
			}
			check(strings.TrimPrefix(path+key+".", "."), field.Type)
		}
	}
	check("", reflect.TypeFor[config.Settings]())
}

func TestTheSettingsPageHasWorkingExamples(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "settings.md"))
	testenv.Must(t, err)
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1)
	if len(examples) == 0 {
		t.Fatal("the page has no examples")
	}
	for _, example := range examples {
		if _, err := loadSettings(t, string(example[1])); err != nil {
			t.Errorf("%v in:\n%s", err, example[1])
		}
	}
}
