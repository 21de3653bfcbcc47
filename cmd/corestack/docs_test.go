package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"corestack/tools/fixture"
)

var (
	codeSpan  = regexp.MustCompile("`[^`\n]+`")
	codeWord  = regexp.MustCompile(`[\w-]+`)
	longFlag  = regexp.MustCompile(`--[\w-]+`)
	link      = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInSlug = regexp.MustCompile(`[^\w -]`)
	// example is a command on the test dumps, and what it prints.
	example = regexp.MustCompile("(?m)^\\$ (?:bin/)?corestack (.*testdata/.*)\n((?:.*\n)*?)```")
)

// manualPages returns the text of each page, by its path.
func manualPages(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, path := range slices.Concat(matching(t, "../../*.md"), matching(t, "../../docs/*.md")) {
		pages[path] = string(fixture.Read(t, path))
	}
	return pages
}

// wordsInCode returns the words that a page has between backticks.
func wordsInCode(page string) []string {
	return codeWord.FindAllString(strings.Join(codeSpan.FindAllString(page, -1), " "), -1)
}

// anchors returns those that GitHub gives a page's headings.
func anchors(page string) (slugs []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		words := notInSlug.ReplaceAllString(strings.ToLower(match[1]), "")
		slugs = append(slugs, strings.ReplaceAll(words, " ", "-"))
	}
	return slugs
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manualPages(t)
	for path, page := range pages {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(page, ""), -1) {
			file, anchor := match[1], match[2]
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s links to #%s, which %s lacks", path, anchor, target)
			}
		}
	}
}

func TestTheManualsExamplesPrintWhatItShows(t *testing.T) {
	pages := manualPages(t)
	t.Chdir(fixture.Path("..", ".."))
	count := 0
	for path, page := range pages {
		for _, match := range example.FindAllStringSubmatch(page, -1) {
			command, shown := match[1], match[2]
			printed := corestack(strings.Fields(strings.ReplaceAll(command, "'", ""))...).stdout
			if !patternOf(shown).MatchString(printed) {
				t.Errorf("%s: corestack %s prints:\n%s", path, command, printed)
			}
			count++
		}
	}
	if count == 0 {
		t.Error("no example was found")
	}
}

// patternOf matches an example's output, in which "..." stands for text that is left out.
func patternOf(shown string) *regexp.Regexp {
	pattern := strings.NewReplacer(`\.\.\.`+"\n", ".*", `\.\.\.`, ".*").Replace(regexp.QuoteMeta(shown))
	return regexp.MustCompile("(?s)^" + pattern + "$")
}

func TestUsageNamesEveryCommandAndFlag(t *testing.T) {
	documented := wordsInCode(string(fixture.Read(t, "../../docs/usage.md")))
	for _, command := range newRootCommand(&output{}).Commands() {
		flags := longFlag.FindAllString(command.Flags().FlagUsages(), -1)
		for _, word := range append(flags, command.Name()) {
			if !command.Hidden && !slices.Contains(documented, word) {
				t.Errorf("docs/usage.md lacks `%s`, for %s", word, command.Name())
			}
		}
	}
}
