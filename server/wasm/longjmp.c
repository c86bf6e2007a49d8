// What clang 14 calls in place of setjmp and longjmp, under the names that it chooses.
//
// A function that calls setjmp allocates a table, and catches every exception. Each setjmp that it
// passes puts a new serial in the jmp_buf, and in the table beside that place's label. longjmp
// throws the jmp_buf, and the function that finds its serial goes on at the label.
#include <assert.h>
#include <setjmp.h>
#include <stdint.h>

#define LONGJMP_TAG 1

typedef struct JumpTarget {
    uint32_t serial; // 0 ends the table
    uint32_t label;
} JumpTarget;

JumpTarget *saveSetjmp(jmp_buf buffer, uint32_t label, JumpTarget *table, uint32_t capacity);
uint32_t testSetjmp(uint32_t serial, const JumpTarget *table, uint32_t capacity);
uint32_t getTempRet0(void);
void __wasm_longjmp(void *buffer, int value);

static uint32_t last_serial;
static uint32_t last_capacity;

JumpTarget *saveSetjmp(jmp_buf buffer, uint32_t label, JumpTarget *table, uint32_t capacity) {
    // No function here passes a second setjmp.
    assert(table[0].serial == 0);
    last_serial = last_serial % UINT32_MAX + 1;
    buffer[0] = last_serial;
    table[0] = (JumpTarget){last_serial, label};
    last_capacity = capacity;
    return table;
}

// The second result of saveSetjmp.
uint32_t getTempRet0(void) {
    return last_capacity;
}

uint32_t testSetjmp(uint32_t serial, const JumpTarget *table, uint32_t capacity) {
    (void)capacity;
    return table[0].serial != 0 && table[0].serial == serial ? table[0].label : 0;
}

void __wasm_longjmp(void *buffer, int value) {
    static struct {
        void *buffer;
        int value;
    } jump;
    jump.buffer = buffer;
    jump.value = value;
    __builtin_wasm_throw(LONGJMP_TAG, &jump);
}
