package zosdump

// These are the offsets of the fields that are read in the system's control blocks.
// Each group names the IBM macro that maps its block, and each constant the field in that macro.
// An ID is the block's eyecatcher.

// The sizes of what many blocks hold.
const (
	pointerSize  = 4
	shortPSWSize = 8
	longPSWSize  = 16
	// A block holds whole registers, or only their low or their high halves.
	halfRegisterSize  = 4
	wholeRegisterSize = 8
	registerCount     = 16
)

// The prefixed save area (PSA), in IHAPSA, lies at address zero.
const (
	psaCVT  = 0x010 // FLCCVT
	psaTCB  = 0x21c // PSATOLD, the task that was running
	psaASCB = 0x224 // PSAAOLD, the address space that was running
)

// The communications vector table (CVT), in the macro CVT, leads to the blocks of the whole system.
const (
	cvtLPAQueue   = 0x0bc // CVTQLPAQ, the queue of modules in the active link pack area
	cvtSystemName = 0x154 // CVTSNAME
	cvtASVT       = 0x22c // CVTASVT
	cvtGDA        = 0x230 // CVTGDA
)

// The global data area (GDA), in IHAGDA, says how virtual storage is divided.
const (
	gdaID           = 0x00 // GDAID
	gdaPrivate      = 0xa0 // GDAPVT, the private area below 16 MiB
	gdaPrivateSize  = 0xa4 // GDAPVTSZ
	gdaExtended     = 0xa8 // GDAEPVT, the private area above 16 MiB
	gdaExtendedSize = 0xac // GDAEPVTS
)

// The address space vector table (ASVT), in IHAASVT, lists the address spaces.
const (
	asvtID      = 0x200 // ASVTASVT
	asvtEntries = 0x210 // ASVTENTY, a pointer to the ASCB of each ASID from 1 on
)

// The address space control block (ASCB), in IHAASCB, lies in common storage.
const (
	ascbID          = 0x00 // ASCBASCB
	ascbASID        = 0x24 // ASCBASID
	ascbASXB        = 0x6c // ASCBASXB
	ascbBatchName   = 0xac // ASCBJBNI, a pointer to the name of a batch job
	ascbStartedName = 0xb0 // ASCBJBNS, a pointer to the name of a started task or a logon
)

// The address space extension block (ASXB), in IHAASXB, lies in private storage.
const (
	asxbID       = 0x00 // ASXBASXB
	asxbFirstTCB = 0x04 // ASXBFTCB
	asxbLastTCB  = 0x08 // ASXBLTCB
)

// The task control block (TCB), in IKJTCB.
const (
	tcbNewestRB   = 0x000 // TCBRBP
	tcbCompletion = 0x010 // TCBCMP
	tcbLoadList   = 0x024 // TCBLLS
	tcbJobPack    = 0x02c // TCBJPQ, in a job step's task the queue of that step's modules
	tcbRegisters  = 0x030 // TCBGRS, the low halves
	tcbR12        = 0x060 // TCBGRS12
	tcbNext       = 0x074 // TCBTCB
	tcbJobStepTCB = 0x07c // TCBJSTCB
	tcbRTM2WA     = 0x0e0 // TCBRTWA
	tcbID         = 0x100 // TCBTCBID
	tcbReason     = 0x130 // TCBARC, the abend's reason code
	tcbSTCB       = 0x138 // TCBSTCB
	tcbLEAnchor   = 0x144 // TCBCELAP, the anchor of a 31-bit Language Environment

	tcbCompletionFlags    = 0x010 // TCBCMPF, the first byte of TCBCMP, which has the options of an ABEND
	tcbEndingFlags        = 0x0ef // name not confirmed
	tcbIsEndingAbnormally = 0x04  // TCBENDNG, among those

	tcbAlignment = 8
)

// The secondary task control block (STCB), in IHASTCB.
const (
	stcbNewestDescriptor = 0x074 // STCBLSDP, that of the newest entry on the linkage stack
	stcbEmptyDescriptor  = 0x080 // STCBESTK, the value of STCBLSDP when the linkage stack is empty
	stcbOTCB             = 0x0d8 // STCBOTCB
	stcbHighHalves       = 0x1a0 // STCBG64H, which go with TCBGRS
	stcbLAA              = 0x204 // STCBLAA, the anchor of a 64-bit Language Environment
)

// A request block (RB), in IHARB and IKJRB, stands for a program or a service that a task is running.
const (
	rbStatus    = 0x0a // RBSTAB1
	rbPSW       = 0x10 // RBOPSW
	rbOlder     = 0x1d // RBLINKB, three bytes; in the oldest RB it points to the TCB
	rbRegisters = 0x20 // RBGRSAVE, the low halves of the next older RB's program

	rbTypeBits    = 0xe0 // RBFTP, in RBSTAB1
	rbTypeProgram = 0x00 // RBFTPRB
)

// An RB's prefix lies before its address, so these are subtracted from that.
const (
	rbPrefixXSB               = 0x20 // RBXSB
	rbPrefixInstructionLength = 0x03 // RBINLNTH
	rbPrefixInterruptCode     = 0x02 // RBINTCOD
)

// The extended status block (XSB), in IHAXSB, belongs to an RB.
const xsbHighHalves = 0x80 // XSBG64H, which go with RBGRSAVE

// An entry on the linkage stack has a 64-bit form, whose fields start with LSES1, and an older 31-bit form.
// Each entry ends with its descriptor.
const (
	entryRegisters   = 0x00 // LSES1GRS or LSESGRS
	entryPrimaryASID = 0x86 // LSES1PASN
	entryPSW         = 0x88 // LSES1PSWH, the first half of the PSW, or LSESPSW, the whole of it
	entryPCNumber    = 0x94 // LSESTARG
	entryPSWAddress  = 0xa8 // the second half of the PSW, in the 64-bit form; name not confirmed

	entrySize64 = 0x128
	entrySize31 = 0xa8

	descriptorType          = 0x00 // LSES1TYP7 or LSESTYP7
	descriptorNextEntrySize = 0x04 // LSEDNES
	entryDescriptorSize     = 8

	// entryTypeBits leaves out the bit that marks the 64-bit form.
	entryTypeBits        = 0x77
	entryTypeBranch      = 0x04 // made by the instruction BAKR
	entryTypeProgramCall = 0x05 // made by the instruction PC
)

// The OTCB, in BPXZOTCB, is what z/OS UNIX adds to a TCB.
const (
	otcbFlags      = 0x1e // name not confirmed
	otcbCopyOnFork = 0x38 // OTCBCOFPTR, a pointer to the part that a fork copies
	copyOnForkUSTA = 0x04 // OTCBUSTAPTR, in that part

	otcbRegistersInUSTA = 0x40 // OTCBPTREGSINUSTA, among the flags
)

// The USTA, in BPXZUSTA, has the state of a program that called a z/OS UNIX service.
const (
	ustaPSW       = 0x10 // USTAPSWG, a long PSW
	ustaRegisters = 0x20 // USTAGRS, the low halves
)

// The work area of the recovery termination manager (RTM2WA), in IHARTM2A, belongs to a task that is ending abnormally.
const (
	rtm2Registers         = 0x03c // RTM2EREG, the low halves
	rtm2PSW               = 0x07c // RTM2APSW, which starts with a short PSW
	rtm2InstructionLength = 0x085 // RTM2ILC1
	rtm2InterruptCode     = 0x086 // RTM2INC1
	rtm2FaultAddress      = 0x088 // RTM2TRAN, confirmed only for MVS 3.8
	rtm2HighHalves        = 0x5c8 // RTM2G64H
)

// The system diagnostic work area (SDWA), in IHASDWA, describes an error to a recovery routine.
const (
	sdwaCompletion        = 0x004 // SDWAABCC
	sdwaRegisters         = 0x018 // SDWAGRSV, the low halves
	sdwaPSW               = 0x068 // SDWAEC1, a short PSW
	sdwaInstructionLength = 0x071 // SDWAILC1
	sdwaInterruptCode     = 0x072 // SDWAINC1
	sdwaFaultAddress      = 0x074 // SDWATRAN
	sdwaErrorFlags        = 0x0eb // SDWAERRD
	sdwaExtensions        = 0x170 // SDWAXPAD, a pointer to SDWAPTRS
	sdwaID                = 0x293 // SDWAID

	sdwaStateIsInvalid = 0x04 // SDWARPIV, in SDWAERRD: the registers and the PSW are not those at the error

	// SDWAPTRS lists the extensions.
	extensionsFirst = 0x04 // SDWASRVP, a pointer to SDWARC1
	extensions64    = 0x18 // SDWAXEME, a pointer to SDWARC4

	// SDWARC1 is the first extension.
	firstExtensionReason = 0x2c  // SDWACRC
	firstExtensionFlags  = 0x199 // SDWAXFLG
	faultAddressIsValid  = 0x40  // SDWATEAV, among those

	// SDWARC4 is the 64-bit extension.
	extension64Registers    = 0x000 // SDWAG64
	extension64FaultAddress = 0x148 // SDWATRNE
	extension64PSW          = 0x158 // SDWAPSW16
)

// A load list element (LLE), in IHALLE, stands for a module that a task has loaded.
const (
	lleNext = 0x00 // LLECHN
	lleCDE  = 0x04 // LLECDPT
)

// A contents directory entry (CDE), in IHACDE, describes a module or an alias of one.
const (
	cdeNext        = 0x00 // CDCHAIN
	cdeName        = 0x08 // CDNAME
	cdeEntryPoint  = 0x10 // CDENTPT
	cdeExtentList  = 0x14 // CDXLMJP
	cdeAttributes  = 0x1c // CDATTR
	cdeAttributes2 = 0x1d // CDATTR2

	cdeIsAlias       = 0x04 // CDMIN, in CDATTR
	cdeHasExtentList = 0x20 // CDXLE, in CDATTR2
	cdeEntryIs64Bit  = 0x01 // the low bit of CDENTPT
)

// An extent list, in IHAXTLST, says where a module lies. It has each extent's length, and then each one's address.
const (
	extentListCount   = 0x04 // XTLNRFAC
	extentListLengths = 0x08 // XTLMSBLA
)
