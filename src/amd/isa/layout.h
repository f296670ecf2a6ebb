/* layout.h - the fixed bits of the GFX9 formats, which the encoder and the decoder share. */
#ifndef SW_AMD_ISA_LAYOUT_H
#define SW_AMD_ISA_LAYOUT_H

/* The top six bits of the formats that have two dwords. */
enum {
    SW_AMD_TAG_SMEM = 0x30,
    SW_AMD_TAG_EXPORT = 0x31,
    SW_AMD_TAG_VOP3 = 0x34,
    SW_AMD_TAG_INTERPOLATION = 0x35,
    SW_AMD_TAG_DS = 0x36,
    SW_AMD_TAG_FLAT = 0x37,
    SW_AMD_TAG_MUBUF = 0x38,
    SW_AMD_TAG_MTBUF = 0x3a,
    SW_AMD_TAG_IMAGE = 0x3c
};

/* The short formats nest: SOP1, SOPC and SOPP are SOPK's last opcodes, SOPK is SOP2's, and VOP1 and VOPC are
 * VOP2's. These are the top nine, four and seven bits. */
enum { SW_AMD_TAG_SOP1 = 0x17d, SW_AMD_TAG_SOPC = 0x17e, SW_AMD_TAG_SOPP = 0x17f };
enum { SW_AMD_TAG_SOPK = 0xb };
enum { SW_AMD_TAG_VOPC = 0x3e, SW_AMD_TAG_VOP1 = 0x3f };

/* Where each format's opcodes begin among VOP3's. */
enum {
    SW_AMD_FIRST_VOP2 = 0x100,
    SW_AMD_FIRST_VOP1 = 0x140,
    SW_AMD_FIRST_VOP3 = 0x1c0,
    SW_AMD_FIRST_VOP3P = 0x380
};

/* Codes that only ever appear in a field. */
enum { SW_AMD_FIELD_OFF = 0x7f, SW_AMD_FIELD_SDWA = 0xf9, SW_AMD_FIELD_DPP = 0xfa };

#endif
