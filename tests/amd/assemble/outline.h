/* outline.h - what the assembler adds to a small program, as one line of text. */
#ifndef SW_TESTS_AMD_ASSEMBLE_OUTLINE_H
#define SW_TESTS_AMD_ASSEMBLE_OUTLINE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include "amd/assemble/program.h"

#include <cmocka.h>

#define LOAD(n) INST(GLOBAL_LOAD_DWORD, {V(n)}, FROM(V(20), OFF, OFF))
#define STORE(n) INST(GLOBAL_STORE_DWORD, {OFF}, FROM(V(20), V(n), OFF))
#define FLAT(n) INST(FLAT_LOAD_DWORD, {V(n)}, FROM(V(20)))
#define READ(n) INST(DS_READ_B32, {V(n)}, FROM(V(20)))
#define SCALAR_LOAD(n) INST(S_LOAD_DWORD, {S(n)}, FROM(S(20), OFF, OFF))
#define USE(code) INST(V_MOV_B32, {V(30)}, FROM(code))
#define SET(n) INST(V_MOV_B32, {V(n)}, FROM(K(0)))
#define FENCE CONTROL(S_WAITCNT, 0)

static inline const char *drained_by(const sw_amd_inst *inst)
{
    switch (UINT16_MAX & ~inst->immediate) {
    case SW_AMD_DEPCTR_SA_SDST: return "sa_sdst";
    case SW_AMD_DEPCTR_VA_VCC: return "va_vcc";
    case SW_AMD_DEPCTR_VA_SDST: return "va_sdst";
    case SW_AMD_DEPCTR_VA_VDST: return "va_vdst";
    default: return "several";
    }
}

static inline const char *outline_of(const sw_amd_inst *inst, const sw_amd_text *full)
{
    switch (inst->opcode) {
    case SW_S_WAITCNT:
    case SW_S_DELAY_ALU: return strchr(full->text, ' ') + 1;
    case SW_S_WAITCNT_VSCNT: return "stores";
    case SW_S_WAITCNT_DEPCTR: return drained_by(inst);
    case SW_V_CMP_EQ_U32: return inst->destinations[0] == SW_AMD_NULL ? "read" : ".";
    case SW_V_DUAL: return ":";
    case SW_V_NOP: return "v_nop";
    case SW_S_NOP:
    case SW_S_CLAUSE: return full->text + 2;
    default: return sw_amd_info_of(inst)->traits & SW_AMD_BRANCH ? full->text + 2 : ".";
    }
}

/* Additions and branches are spelled out, a pair is a colon, and any other instruction is a dot. */
static inline const char *outline(sw_context *context, const sw_amd_target *target, bool shows_delays,
                                  program p)
{
    static char text[512];
    p.target = target;
    if (sw_guarded_call(context, assemble_program, &p) != SW_OK)
        return sw_context_diagnostic(context, 0)->message;
    int length = 0;
    for (uint32_t at = 0; at < p.code.size;) {
        sw_amd_inst inst;
        unsigned size = sw_amd_decode(target, p.code.bytes + at, p.code.size - at, &inst).size;
        assert_int_not_equal(size, 0);
        sw_amd_text full = sw_amd_text_of(target, &inst);
        if (inst.opcode != SW_S_DELAY_ALU || shows_delays)
            length += snprintf(text + length, sizeof text - (size_t)length, "%s%s", length ? " " : "",
                               outline_of(&inst, &full));
        at += size;
    }
    return text;
}

static inline int set_up(void **state)
{
    *state = sw_context_create(NULL);
    return *state == NULL;
}

static inline int tear_down(void **state)
{
    sw_context_destroy(*state);
    return 0;
}

#endif
