package cmd

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rigdeck/rigdeck/internal/plain"
	"github.com/rigdeck/rigdeck/rigfile/snapshot"
)

// junitSuite is the tally of `rigdeck test`, in the form that CI systems read.
type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Seconds string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func newJUnitProblem(text string) *junitProblem {
	text = plain.Block(text)
	first, _, _ := strings.Cut(text, "\n")
	return &junitProblem{Message: first, Text: text}
}

func (s *junitSuite) add(c snapshot.Case, problem string) {
	file := plain.Line(filepath.ToSlash(c.File))
	entry := junitCase{Name: plain.Line(c.Name), Class: file, File: file, Seconds: fmt.Sprintf("%.3f", c.Took.Seconds())}
	if c.Err != nil {
		s.Errors++
		entry.Error = newJUnitProblem(c.Err.Error())
	} else if problem != "" {
		s.Failures++
		entry.Failure = newJUnitProblem(problem)
	}
	s.Tests++
	s.Cases = append(s.Cases, entry)
}

func (s junitSuite) write(path string) error {
	s.Name = "rigdeck"
	encoded, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: s}, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(xml.Header+string(encoded)+"\n"), 0o666)
}
