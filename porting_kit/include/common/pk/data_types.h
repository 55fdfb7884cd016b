// The types that a library's call can be told of. PK_DATA_TYPE is the enum's name, and DATA(name) adds the prefix.
#pragma once

enum PK_DATA_TYPE {
    DATA(R_32F),
    DATA(R_64F),
    DATA(R_16F),
    DATA(R_8I),
    DATA(C_32F),
    DATA(C_64F),
    DATA(C_16F),
    DATA(C_8I),
    DATA(R_8U),
    DATA(C_8U),
    DATA(R_32I),
    DATA(C_32I),
    DATA(R_32U),
    DATA(C_32U),
    DATA(R_16BF),
    DATA(C_16BF)
};
#undef DATA
