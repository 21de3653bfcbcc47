package mangling

// A name in D can hold types and values, which must be parsed to find their end.

const callingConventions = "FUWRY"

func (r *dReader) skipModifiers() {
	for isModifier := true; isModifier; {
		isModifier = r.take("x", "y", "O", "Ng")
	}
}

// skipParameters starts after a function's calling convention, and stops before its return type.
func (r *dReader) skipParameters() {
	for isAttribute := true; isAttribute; {
		isAttribute = r.take("Na", "Nb", "Nc", "Nd", "Ne", "Nf", "Ni", "Nj", "Nl", "Nm")
	}
	for !r.failed && !r.takeAny("XYZ") {
		if isStorageClass := r.take("M", "Nk", "I", "J", "K", "L"); !isStorageClass {
			r.skipType()
		}
	}
}

func (r *dReader) skipType() {
	r.skipModifiers()
	switch {
	case r.take("A", "P", "D", "Nh"): // an array, a pointer, a delegate, a vector
		r.skipType()
	case r.take("G"): // an array of fixed length
		r.number()
		r.skipType()
	case r.take("H"): // an associative array
		r.skipType()
		r.skipType()
	case r.takeAny(callingConventions):
		r.skipParameters()
		r.skipType()
	case r.takeAny("CSET"): // a class, a struct, an enum, a typedef
		r.qualifiedName()
	case r.take("B"): // a tuple
		r.repeat(r.number(), r.skipType)
	case r.take("Q"):
		r.backReference()
	default:
		r.require(r.take("Nn", "zi", "zk") || r.takeAny("abcdefghijklmnopqrstuvw"))
	}
}

func (r *dReader) repeat(count int, skip func()) {
	for ; count > 0 && !r.failed; count-- {
		skip()
	}
}

func (r *dReader) skipTemplateArguments() {
	for !r.failed && !r.take("Z") {
		r.take("H") // it matches a specialization
		switch {
		case r.take("T"):
			r.skipType()
		case r.take("V"):
			isAssociative := r.nextIsAny("H")
			r.skipType()
			r.skipValue(isAssociative)
		case r.take("S"):
			r.skipSymbol()
		default:
			r.require(r.take("X")) // a name that another language has mangled
			r.text(r.number())
		}
	}
}

// skipSymbol passes over a qualified name, or a whole symbol with its type.
func (r *dReader) skipSymbol() {
	hasType := r.take("_D")
	r.qualifiedName()
	if hasType && !r.take("Z") {
		r.take("M")
		r.skipType()
	}
}

func (r *dReader) skipValue(isAssociative bool) {
	skipElement := func() { r.skipValue(false) }
	switch {
	case r.take("n"): // null
	case r.takeAny("iN"):
		r.takeRun(digits)
	case r.take("e"):
		r.skipFloat()
	case r.take("c"): // a complex number
		r.skipFloat()
		r.take("c")
		r.skipFloat()
	case r.takeAny("awd"): // a string, in hex
		length := r.number()
		r.take("_")
		r.text(2 * length)
	case r.takeAny("AS"): // an array or a struct
		count := r.number()
		r.repeat(count, skipElement)
		if isAssociative {
			r.repeat(count, skipElement)
		}
	default:
		r.require(r.take("f"))
		r.skipSymbol()
	}
}

func (r *dReader) skipFloat() {
	if r.take("NAN", "INF", "NINF") {
		return
	}
	r.take("N")
	r.takeRun(digits + "ABCDEF")
	r.take("PN", "P")
	r.takeRun(digits)
}
