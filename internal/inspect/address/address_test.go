package address

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"corestack/internal/report"
)

func minus(offset uint64) uint64 { return -offset }

var spellings = map[string]Address{
	"0x401136":    {Offset: 0x401136},
	"cafe":        {Offset: 0xcafe},
	"50_082FE3A0": {Offset: 0x50082fe3a0},
	"0x1000+0x10": {Offset: 0x1010},

	"_add":                          {Form: Name, Name: "_add"},
	"cafe+4":                        {Form: Name, Name: "cafe", Offset: 4},
	"&cafe":                         {Form: Symbol, Name: "cafe"},
	"%a0":                           {Form: Register, Name: "a0"},
	"rbp - 0x18":                    {Form: Name, Name: "rbp", Offset: minus(0x18)},
	"STEP-1":                        {Form: Name, Name: "STEP-1"},
	"CLOSE-LEDGER+0000004C":         {Form: Name, Name: "CLOSE-LEDGER", Offset: 0x4c},
	"libstdc++.so.6+0x9d919":        {Form: Name, Name: "libstdc++.so.6", Offset: 0x9d919},
	"Big::operator++0x8":            {Form: Name, Name: "Big::operator+", Offset: 8},
	"Map<int, long>::get+0x4":       {Form: Name, Name: "Map<int, long>::get", Offset: 4},
	"(anonymous namespace)::f+0x4":  {Form: Name, Name: "(anonymous namespace)::f", Offset: 4},
	"main.(*Server).run+0x1c":       {Form: Name, Name: "main.(*Server).run", Offset: 0x1c},
	"_start+0x1a from cache":        {Form: Name, Name: "_start", Module: "cache", Offset: 0x1a},
	"?? from libc.so.6+0x2724a":     {Form: ModuleOffset, Module: "libc.so.6", Offset: 0x2724a},
	"./app(+0x10)":                  {Form: ModuleOffset, Module: "./app", Offset: 0x10, Line: &StackLine{IsGlibc: true}},
	"./app(leaf+0) [0x5600001280]":  {Form: Symbol, Module: "./app", Name: "leaf", Line: &StackLine{PC: 0x5600001280, IsGlibc: true}},
	"./app(_Z1fi+0x9)[0x56000012b]": {Form: Symbol, Module: "./app", Name: "_Z1fi", Offset: 9, Line: &StackLine{PC: 0x56000012b, IsGlibc: true}},
	"./app() [0x4011e7]":            {Form: ModuleOffset, Module: "./app", Offset: 0x4011e7, Line: &StackLine{PC: 0x4011e7, IsGlibc: true}},
	"./app[0x4011e7]":               {Form: ModuleOffset, Module: "./app", Offset: 0x4011e7, Line: &StackLine{PC: 0x4011e7, IsGlibc: true}},
	"[0x401667]":                    {Offset: 0x401667, Line: &StackLine{PC: 0x401667, IsGlibc: true}},

	"[0x7f00] app[12]: #3 app(+0x10) [0x5010]": {Form: ModuleOffset, Module: "app", Offset: 0x10, Line: &StackLine{PC: 0x5010, IsGlibc: true}},
	"#0    0x5010 in f at a.c:3 (inlined)":     {Offset: 0x5010, Line: &StackLine{PC: 0x5010, IsStopped: true, IsInlined: true}},
	"#2    0x5010 in ?? from app+0x10 [scan]":  {Form: ModuleOffset, Module: "app", Offset: 0x10, Line: &StackLine{PC: 0x5010}},
}

func TestSpellings(t *testing.T) {
	for text, want := range spellings {
		list, err := ParseList(text)
		if frames := ParseStackLine(text); frames != nil {
			list = frames
		}
		if err != nil || len(list) != 1 {
			t.Errorf("%q gives %+v, %v", text, list, err)
			continue
		}
		list[0].Text = ""
		if !reflect.DeepEqual(list[0], want) {
			t.Errorf("%q:\n got %+v, %+v\nwant %+v, %+v", text, list[0], list[0].Line, want, want.Line)
		}
	}
}

func TestWhatIsNoAddress(t *testing.T) {
	for _, text := range []string{"", "+0x10", "0xg", "0x10000000000000000", "main+16", "f+0x10000000000000000", strings.Repeat("x", MaxLength+1)} {
		if a, err := Parse(text); err == nil {
			t.Errorf("%.40q is taken as %+v", text, a)
		}
	}
}

// table is a Scope in which every name is in the one module.
type table map[string][]Definition

func (t table) ofKinds(name string, kinds ...Kind) (found []Definition) {
	for _, kind := range kinds {
		for _, d := range t[name] {
			if d.Kind == kind {
				found = append(found, d)
			}
		}
	}
	return found
}

func (table) Register(name string) (uint64, bool) { return 0x7000, name == "sp" || name == "lr" }
func (t table) Modules(name string) []Definition  { return t.ofKinds(name, OfModule) }
func (t table) Symbols(name string, _ []string) []Definition {
	return t.ofKinds(name, OfFunction, OfVariable)
}
func (table) Program() string { return "app" }

func function(label string, start, size uint64) Definition {
	return Definition{Kind: OfFunction, Label: label, Module: "app", Base: start, Start: start, End: start + size}
}

var names = table{
	"app":   {{Kind: OfModule, Label: "/srv/app", Module: "app", Base: 0x1000, Start: 0x1000, End: 0x3000}, function("app", 0x1100, 0x20)},
	"init":  {function("init in a.c", 0x1200, 0x10), function("init in b.c", 0x1300, 0x40)},
	"alias": {function("alias", 0x1400, 0x10), function("alias@@V2", 0x1400, 0x10)},
	"lr":    {function("lr", 0x1500, 0x10)},
	"split": {function("split", 0x1600, 0x40), {Kind: OfFunction, Label: "split.cold", Base: 0x1010, Start: 0x1010, End: 0x1018, IsSecondary: true}},
}

func resolve(text string) (uint64, error) {
	a, err := Parse(text)
	if err != nil {
		return 0, err
	}
	return Resolve(a, names)
}

func TestNamesWithOneMeaning(t *testing.T) {
	for text, want := range map[string]uint64{
		"SP-0x8": 0x6ff8, "$lr": 0x7000, "&lr": 0x1500, "alias+4": 0x1404,
		"app+0x200": 0x1200, "&app+4": 0x1104, "app+4 from app": 0x1104, "app(+0x4)": 0x1004,
		"init+0x20": 0x1320, "split": 0x1600, "&split+4": 0x1604, "split+0x20": 0x1620,
	} {
		if got, err := resolve(text); got != want || err != nil {
			t.Errorf("%s is %#x, %v; want %#x", text, got, err, want)
		}
	}
}

func TestNamesWithSeveralMeaningsOrNone(t *testing.T) {
	for text, want := range map[string]string{
		"init+4":       "0x1204 (function init in a.c from app), 0x1304 (function init in b.c from app)",
		"app+4":        "0x1004 (module /srv/app), 0x1104 (function app from app)",
		"lr+4":         "0x1504 (function lr from app), 0x7004 (register lr)",
		"split+4":      "0x1014 (function split.cold), 0x1604 (function split from app)",
		"&sp":          "no function or variable",
		"$r99":         "not a register",
		"app(+0x9000)": "lies outside app",
		"lib.so(+0x4)": "no module",
	} {
		if got, err := resolve(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s is %#x, %v; want %q", text, got, err, want)
		}
	}
}

func FuzzAddress(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, frame := range ParseStackLine(text) {
			if frame.Line == nil {
				t.Errorf("a frame of %q has no line", text)
			}
		}
		list, err := ParseList(text)
		for i := 0; i < len(list) && err == nil; i++ {
			var addr uint64
			addr, err = Resolve(list[i], names)
			if again, _ := resolve(report.Address(addr).String()); again != addr {
				t.Errorf("%#x is read back as %#x", addr, again)
			}
		}
		if failure, ok := errors.AsType[*report.Failure](err); err != nil && (!ok || failure.Code != report.Usage) {
			t.Errorf("%q gives the error %v", text, err)
		}
	})
}
