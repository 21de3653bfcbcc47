package debuginfo

import (
	"debug/dwarf"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"corestack/internal/format/object"
	"corestack/internal/memory"
)

// lineTables are the sections that line programs need. One is not safe for concurrent use, but it shares nothing with a Data.
type lineTables struct {
	layout             memory.Layout
	codeStart          uint64
	line, str, lineStr *object.Section
}

// keptLineTables returns the same ones each time, so that they are inflated once.
func (d *Data) keptLineTables() *lineTables {
	if d.lines == nil {
		d.lines = d.newLineTables()
	}
	return d.lines
}

func (d *Data) newLineTables() *lineTables {
	return &lineTables{layout: d.layout, codeStart: d.codeStart, line: d.section(".debug_line"), str: d.section(".debug_str"), lineStr: d.section(".debug_line_str")}
}

// lines is what one unit's line table says of some queries.
type lines struct {
	table     value
	directory string
	queries   []query

	files []sourceFile
	rows  []row // one for each query
	err   error
}

// sourceFile is one that a line table lists. The first before version 5 is nil.
type sourceFile struct {
	*dwarf.LineFile
	checksum string
}

type row struct {
	file *dwarf.LineFile
	line int
}

// file returns the one that an attribute numbers, or nil.
func (l *lines) file(number value) *dwarf.LineFile {
	if !number.present() || number.number >= uint64(len(l.files)) {
		return nil
	}
	return l.files[number.number].LineFile
}

// positionCalls gives calls, which come innermost first, their files and lines. at is the row of their address.
func (l *lines) positionCalls(calls []Call, stated []positions, at row) {
	for i, call := range stated {
		l.position(&calls[i], at)
		if file := l.file(call.definitionFile); file != nil {
			calls[i].DefinedIn = file.Name
		}
		at = row{file: l.file(call.callFile), line: int(call.callLine.number)}
	}
}

// position gives a call the source position of a row.
func (l *lines) position(call *Call, r row) {
	if r.file == nil {
		return
	}
	call.File, call.Line = path.Clean(r.file.Name), r.line
	if i := slices.IndexFunc(l.files, func(file sourceFile) bool { return file.LineFile == r.file }); i >= 0 {
		call.Checksum = l.files[i].checksum
	}
	if path.IsAbs(l.directory) {
		call.File = strings.TrimPrefix(call.File, l.directory+"/")
	}
	// DWARF 5 files may already start with a relative directory, so one is never joined to them.
	if !path.IsAbs(call.File) && path.IsAbs(l.directory) {
		call.Directory = l.directory
	}
}

// linesFor prepares the reading of a unit's lines.
func (u *unit) linesFor(queries []query) *lines {
	return &lines{table: u.root.lineTable, directory: path.Clean(u.text(u.root.directory)), queries: queries, rows: make([]row, len(queries))}
}

// read makes one pass for all queries; LineReader.SeekPC misses addresses in unsorted tables.
func (t *lineTables) read(l *lines) {
	if !l.table.present() {
		return
	}
	queries := l.queries
	previous, discarded, pending := dwarf.LineEntry{EndSequence: true}, false, len(queries)
	t.visitRows(l, func(current *dwarf.LineEntry) bool {
		if previous.EndSequence {
			discarded = t.isDiscarded(current.Address)
		} else if !discarded && current.Address > queries[0].addr && previous.Address <= queries[len(queries)-1].addr {
			for i, limit := within(queries, previous.Address, current.Address); i < limit; i++ {
				if l.rows[i].file == nil && previous.File != nil {
					l.rows[i] = row{file: previous.File, line: previous.Line}
					pending--
				}
			}
		}
		previous = *current
		return pending > 0
	})
}

// visitRows is readRows for a unit's table. It gives l the files, and any error.
func (t *lineTables) visitRows(l *lines, visit func(*dwarf.LineEntry) bool) {
	l.files, l.err = t.readRows(l.table.number, visit)
	if l.err != nil {
		l.err = fmt.Errorf("the line table at %#x: %w", l.table.number, l.err)
	}
}

// isDiscarded reports whether a sequence that starts at addr is that of a function which the linker left out.
func (t *lineTables) isDiscarded(addr uint64) bool {
	return addr < t.codeStart || addr >= t.layout.WordMask()-1
}

// readRows passes the table's rows to visit for as long as it asks for more.
func (t *lineTables) readRows(offset uint64, visit func(*dwarf.LineEntry) bool) (files []sourceFile, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("it is invalid, or its file changed while it was being read")
		}
	}()
	table, err := t.line.Record(offset)
	if err != nil {
		return nil, err
	}
	header, err := readLineHeader(t.layout.Cursor(table))
	if err != nil {
		return nil, err
	}
	program, err := t.lineReader(table, header.limits)
	if err != nil {
		return nil, err
	}
	for i, file := range program.Files() {
		files = append(files, sourceFile{LineFile: file})
		if i < len(header.checksums) {
			files[i].checksum = header.checksums[i]
		}
		// debug/dwarf puts a directory even before an absolute name, which clang writes.
		if i < len(header.names) && file != nil {
			if name := t.nameIn(table, header.names[i]); path.IsAbs(name) {
				file.Name = name
			}
		}
	}
	for row := new(dwarf.LineEntry); ; {
		if err := program.Next(row); errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil || !visit(row) {
			return files, err
		}
	}
}

// nameIn returns a name from a table's header. lineReader has already read the sections as far as that.
func (t *lineTables) nameIn(table []byte, name value) string {
	var stored []byte
	switch name.form {
	case formString:
		stored = table
	case formStrp:
		stored, _ = prefixThrough(t.str, name.number+1)
	case formLineStrp:
		stored, _ = prefixThrough(t.lineStr, name.number+1)
	}
	return object.NameAt(stored, name.number)
}

// lineReader gives debug/dwarf this one table under an empty unit, since it
// would otherwise parse the header and abbreviations of every unit in the file.
func (t *lineTables) lineReader(table []byte, needs map[form]uint64) (*dwarf.LineReader, error) {
	str, strErr := prefixThrough(t.str, needs[formStrp])
	lineStr, lineStrErr := prefixThrough(t.lineStr, needs[formLineStrp])
	if err := errors.Join(strErr, lineStrErr); err != nil {
		return nil, err
	}

	const stubVersion, stubRoot = 4, 11
	stub := make([]byte, stubRoot+1)
	t.layout.Order.Standard().PutUint32(stub, uint32(len(stub)-4))
	t.layout.Order.Standard().PutUint16(stub[4:], stubVersion)
	stub[stubRoot-1] = byte(t.layout.WordSize)
	data, err := dwarf.New([]byte{0}, nil, nil, stub, table, nil, nil, str)
	if err != nil {
		return nil, err
	}
	if err := data.AddSection(".debug_line_str", lineStr); err != nil {
		return nil, err
	}
	return data.LineReader(&dwarf.Entry{Offset: stubRoot, Field: []dwarf.Field{{Attr: dwarf.AttrStmtList, Val: int64(0)}}})
}

// prefixThrough returns a string section as far as the string that starts before limit.
func prefixThrough(section *object.Section, limit uint64) (prefix []byte, err error) {
	if limit == 0 {
		return nil, nil
	}
	err = section.Parse(0, func(c *memory.Cursor) {
		prefix = c.Rest()
		c.Skip(limit - 1)
		c.CString()
	})
	return prefix, err
}

// lineHeader is what debug/dwarf does not say of a version 5 header.
type lineHeader struct {
	// limits has, for each form, one more than the highest value seen.
	limits map[form]uint64
	// checksums go with the files. They are MD5 sums, if the compiler recorded any.
	checksums []string
	// names are those of the files, without their directories.
	names, directories []value
}

// readLineHeader passes over the lists of a version 5 header. That checks them too, since
// debug/dwarf allocates whatever count they claim.
func readLineHeader(c memory.Cursor) (lineHeader, error) {
	const contentPath, contentMD5 = 1, 5 // DW_LNCT_path and DW_LNCT_MD5
	type column struct {
		content uint64
		form    form
	}
	s := sizes{address: c.WordSize}
	_, s.offset = c.InitialLength()
	if c.Uint(2) < 5 {
		return lineHeader{}, c.Err()
	}
	c.Skip(uint64(2 + s.offset + 5))     // two sizes, the header's length, five parameters
	c.Skip(max(uint64(c.Byte()), 1) - 1) // the opcodes' lengths
	header := lineHeader{limits: map[form]uint64{}}
	for range 2 { // directories, then files
		columns := make([]column, c.Byte())
		for i := range columns {
			columns[i] = column{content: c.ULEB(), form: form(c.ULEB())}
			if !columns[i].form.inLineHeader() {
				return lineHeader{}, fmt.Errorf("unexpected form %#x", columns[i].form)
			}
		}
		count := c.ULEB()
		if count > c.Len() {
			return lineHeader{}, memory.ErrShort
		}
		header.directories = header.names
		header.checksums, header.names = nil, nil
		for ; count > 0 && c.Err() == nil; count-- {
			for _, column := range columns {
				if column.content == contentMD5 {
					header.checksums = append(header.checksums, string(column.form.block(new(c))))
				}
				v := column.form.read(&c, s)
				if column.content == contentPath {
					header.names = append(header.names, v)
				}
				header.limits[column.form] = max(header.limits[column.form], v.number+1)
			}
		}
	}
	return header, c.Err()
}

// inLineHeader lists the forms that debug/dwarf consumes as read does, so that both see the same counts.
func (f form) inLineHeader() bool {
	switch f {
	case formString, formStrp, formLineStrp, formStrpSup, formUdata, formBlock, formData1, formData2, formData4, formData8, formData16:
		return true
	}
	return false
}
