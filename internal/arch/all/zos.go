package all

import "corestack/internal/arch/s390"

// These say what an instruction of z/OS has in storage. No other system's report shows that.
var (
	ZOSStorageOperands = s390.StorageOperands
	ZOSExecuteModifier = s390.ExecuteModifier
)
