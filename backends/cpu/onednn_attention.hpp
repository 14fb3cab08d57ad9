// Implements attention with oneDNN's matmul and softmax primitives.
#pragma once

#include <dnnl.hpp>

#include "backends/interface/library.hpp"

namespace flopworth::backends::onednn {

// Returns an empty descriptor if oneDNN has only its scalar reference code, which takes minutes.
dnnl::matmul::primitive_desc plan_product(const dnnl::engine& engine, const dnnl::memory::desc& a,
                                          const dnnl::memory::desc& b, const dnnl::memory::desc& c);

LaunchFunction bind_attention(const dnnl::engine& engine, const Attention& attention);

}  // namespace flopworth::backends::onednn
