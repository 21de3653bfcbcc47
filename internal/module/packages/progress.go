package packages

import (
	"io"

	"corestack/internal/report"
)

// watch shows how much of a file has been read. A Progress counts the bytes of a stream, and a container is read at
// offsets, so each read is passed through it as the stream's next part.
func watch(file *io.SectionReader, label string, progress report.Progress) (watched *io.SectionReader, done func()) {
	next := &nextPart{}
	stream, done := progress.Watch(label, next, file.Size())
	return io.NewSectionReader(&watchedFile{file: file, next: next, stream: stream}, 0, file.Size()), done
}

type nextPart struct{ io.Reader }

type watchedFile struct {
	file   io.ReaderAt
	next   *nextPart
	stream io.Reader
}

func (w *watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	w.next.Reader = io.NewSectionReader(w.file, offset, int64(len(p)))
	return io.ReadFull(w.stream, p)
}
