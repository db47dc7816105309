/* What src/memory.rs needs to know. RAM holds statics, then spare bytes, then the stack. */
PROVIDE(_model_start = ORIGIN(MODEL));
_model_end = ORIGIN(MODEL) + LENGTH(MODEL);
_code_bytes = LOADADDR(.data) + SIZEOF(.data) - ORIGIN(FLASH);
_ram_origin = ORIGIN(RAM);
_spare_start = __sheap;
_spare_end = _stack_start - 3K;

ASSERT(_spare_start <= _spare_end, "the graph does not fit in RAM: lower GKNN_NODES or GKNN_EDGES");
ASSERT(_model_start >= ORIGIN(MODEL) && _model_start < _model_end,
    "GKNN_MODEL_ADDRESS is outside the model region");
