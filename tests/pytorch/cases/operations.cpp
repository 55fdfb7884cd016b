// Built twice: against PyTorch, and against the kit's stand-in for it.
#include <ATen/AccumulateType.h>
#include <ATen/OpMathType.h>
#include <torch/extension.h>

using torch::Tensor;
using namespace torch::indexing;

// x and y are 4 x 6 and positive, z is 2 x 6 x 3, w is 2 x 3 x 4 x 5, and i has 5 indices below 4.
static std::vector<Tensor> all_of(Tensor x, Tensor y, Tensor z, Tensor w, Tensor i) {
    const auto here = x.options(), longs = i.options();
    const Tensor xt = x.t(), n = (x * 9 - 6).to(torch::kInt32), h = x.to(torch::kHalf), b = x.to(torch::kBFloat16);
    const auto changed = [&](auto change) {
        Tensor copy = x.clone();
        return change(copy), copy;
    };
    static float blob[] = {1, 2, 3, 4, 5, 6};
    return {
        // Made anew.
        torch::zeros({2, 3}, here), torch::ones({3}, longs), torch::full({2}, 2.5, torch::device(x.device())),
        torch::full({2}, 7), torch::full({2}, true), torch::zeros({}), torch::zeros({0, 3}, here), torch::zeros(3, x.dtype()),
        torch::zeros_like(xt), torch::ones_like(x, torch::kInt8), torch::full_like(i, 3), torch::full_like(x, -0.0),
        torch::zeros_like(xt, at::MemoryFormat::Contiguous), torch::zeros_like(x.slice(1, 0, 6, 2)),
        torch::arange(5), torch::arange(1, 9, 3, longs), torch::arange(0.5, 2.0, 0.25), torch::eye(3, here),
        torch::tensor({1, 2, 3}), torch::tensor({1.5, 2.5}), torch::tensor(std::vector<int64_t>{4, 5}, longs), torch::tensor(3.0f),
        torch::scalar_tensor(2, here), x.new_zeros({2}), x.new_ones({2}, torch::kLong), i.new_full({2}, 4),
        torch::from_blob(blob, {2, 3}).to(x.device()), torch::from_blob(blob, {3}, {2}).clone(),
        torch::empty_strided({2, 3}, {1, 2}, here).fill_(1),
        // Views.
        x.view({2, -1, 3}), xt.view({2, 3, 4}), x.reshape({-1}), xt.reshape({-1}), x.view_as(xt), xt.reshape_as(x), w.flatten(1, 2),
        z.flatten(), x.unsqueeze(0), xt.unsqueeze(-1), x.unsqueeze(1).squeeze(), x.unsqueeze(1).squeeze(1), x.squeeze(0),
        z.transpose(0, -1), w.permute({2, 0, 3, 1}), x[1].expand({2, 3, -1}), x.narrow(0, 1, 1).expand_as(y), x.select(1, -2),
        x.narrow(1, -4, 3), x.slice(1, 1, 100, 2), x.slice(0, -3, -1), x.slice(1, 4, 2), x[2][3], x.as_strided({2, 2}, {1, 2}, 3),
        x.split(4, 1)[1], x.chunk(3)[1], z.unbind(2)[2], x.view(torch::kInt32), x.view(torch::kInt16), x.detach(),
        z.index({1, Slice(1, None, 2), None}), w.index({Ellipsis, 2}), w.index({0, "...", Slice(None, -1)}),
        x.index({i}), x.index({Slice(), i - 2}), x.index({x.select(1, 0) > 0.5}),
        // Copies.
        xt.contiguous(), xt.clone(), w.contiguous(at::MemoryFormat::ChannelsLast), xt.to(torch::kDouble), x.cpu(), h, b, n,
        (x * 70000).to(torch::kHalf), (x * 1e-5).to(torch::kHalf), h.to(torch::kFloat), n.to(torch::kUInt8), n.to(torch::kBool),
        i.type_as(x), x.toType(torch::kLong), x.to(x.device(), torch::kDouble), x.repeat({2, 1, 2}), z.flip({0, 2}),
        x.index_select(1, i), x.gather(0, i.view({1, 5})), x.masked_select(x > y), (x > y).nonzero(),
        torch::constant_pad_nd(x, {1, 2, 0, 1}, 9), torch::cat({x, y}), torch::cat({x, y.slice(1, 2)}, -1), torch::stack({x, y}, 1),
        changed([&](Tensor &t) { t[1] = y[2]; }), changed([&](Tensor &t) { t[1][2] = 5; }),
        changed([&](Tensor &t) { t.select(1, 2).zero_(); }), changed([&](Tensor &t) { t.t().copy_(y.select(1, 0)); }),
        changed([&](Tensor &t) { t.index_put_({Slice(), 1}, 3); }), changed([&](Tensor &t) { t.resize_({2, 5}); }),
        changed([&](Tensor &t) { t.resize_({5, 6})[4].fill_(1); }), changed([&](Tensor &t) { t.unsqueeze_(0).transpose_(1, 2); }),
        changed([&](Tensor &t) { t += y, t *= 3, t -= 1, t /= y; }), changed([&](Tensor &t) { t.masked_fill_(y > 0.5, -1); }),
        changed([&](Tensor &t) { t.clamp_(0.3, 0.6).sqrt_(); }),  changed([&](Tensor &t) { t.addmm_(y, xt.mm(y)); }),
        // Element by element.
        n.abs(), -n, n.relu(), n.square(), (x * 9).floor(), (x * 9).ceil(), (n * 0.5).round(), x.sqrt(), x.rsqrt(), x.reciprocal(),
        n.exp(), x.log(), x.log2(), x.sin(), x.cos(), x.tanh(), torch::sigmoid(n), x.erf(), torch::gelu(x), torch::silu(x),
        x + y[0], xt + 1, x.add(y, 2), x.sub(n, 3), x * n, n / 2, n * 2, n * 2.5, 3 - x, 2 / x, x.pow(2), x.pow(y), n + i[0],
        x * i[0].to(torch::kDouble), x * y.to(torch::kDouble), h * 3.3, h + x, h + b, n.to(torch::kUInt8) + n.to(torch::kInt8),
        x == x, x != y, x < 0.5, 0.5 <= x, n > 0, n >= x, torch::maximum(x, y), torch::minimum(x, y), torch::max(x, y), torch::min(x, y), x.clamp(0.2, 0.7), x.clamp_min(0.5),
        x.clamp({}, 0.5), n.clamp_max(1), x.masked_fill(n > 0, 4), torch::where(n > 0, x, y[0]), torch::where(n > 0, x, 0.0),
        // Along axes.
        x.sum(), x.sum(1), w.sum({1, -1}, true), n.sum(0), (n > 0).sum(), x.mean(), w.mean({0, 2}), x.amax({0}), x.amin({1}, true),
        (n > 2).any(), (n > -5).all(1), x.max(), n.min(), std::get<0>(x.max(1, true)), std::get<1>(x.min(0)), x.argmax(), x.argmin(1),
        w.var({2, 3}, false, true), x.var({1}, true, false), x.cumsum(1), n.cumsum(0), n.cumsum(0, torch::kInt), z.softmax(1),
        std::get<0>(x.sort(1)), x.argsort(int64_t(1), true),
        // Matrices.
        x.matmul(y.t()), x.matmul(z), x[0].matmul(z), x.matmul(y[0]), x[0].matmul(y[0]), torch::mm(xt, y),
        z.transpose(1, 2).bmm(z), torch::addmm(y[0], xt, y, 2, 3), torch::linear(x, y, y.select(1, 0)), torch::linear(x, y),
    };
}

template <class Narrow> static void add_arithmetic(std::vector<double> &to, Narrow a, Narrow b) {
    using Limits = std::numeric_limits<Narrow>;
    Narrow sum = a;
    float wide = 1;
    sum += 0.001f, sum *= b, wide /= a;
    const std::initializer_list<double> values{
        a + b, a - b, a * b, a / b, -a, a * 1.001f, 1.0001 * a, a + 2049, int64_t(3) / a, sum, wide, double(a < b), double(a >= 0.3f),
        Limits::max(), Limits::lowest(), Limits::min(), Limits::epsilon(), Limits::infinity(), double(Limits::digits),
        double(sizeof(at::acc_type<Narrow, true>)), double(sizeof(at::opmath_type<Narrow>))};
    to.insert(to.end(), values);
}

// Each result, and then what it says of itself.
std::vector<Tensor> operations(Tensor x, Tensor y, Tensor z, Tensor w, Tensor i) {
    std::vector<Tensor> results = all_of(x, y, z, w, i);
    std::vector<int64_t> facts;
    for (const Tensor &result : results) {
        facts.insert(facts.end(), {int64_t(result.scalar_type()), result.is_contiguous(), result.numel() ? result.storage_offset() : 0});
        for (int64_t axis = 0; axis < result.dim(); ++axis) facts.push_back(result.size(axis) > 1 ? result.stride(axis) : 0);
    }
    std::vector<double> numbers{x[1][2].item<float>(), double(i[3].item<int>()), x.cpu().t().contiguous().data_ptr<float>()[1]};
    const Tensor on_host = z.cpu().transpose(0, 2);
    numbers.push_back(on_host.accessor<float, 3>()[2][4][1]);
    add_arithmetic<at::Half>(numbers, 0.3f, 7.1f), add_arithmetic<at::BFloat16>(numbers, 0.3f, 7.1f);
    results.insert(results.end(), {torch::tensor(facts), torch::tensor(numbers, torch::kDouble)});
    return results;
}

// Whether each of these is refused.
Tensor refusals(Tensor x) {
    const std::function<void()> calls[] = {
        [&] { x.t().view({-1}); }, [&] { x.view({5, -1}); }, [&] { x.data_ptr<double>(); }, [&] { x.size(2); }, [&] { x[4]; },
        [&] { x + x.t(); }, [&] { x.item<float>(); }, [&] { x.mm(x); }, [&] { x.expand({3, 6}); }, [&] { x.narrow(1, 4, 3); },
        [&] { x.accessor<float, 3>(); }, [&] { x.to(torch::kInt).mul_(0.5); }, [&] { torch::cat({x, x.t()}); },
        [&] { AT_DISPATCH_INTEGRAL_TYPES(x.scalar_type(), "whole", [] {}); }, [&] { TORCH_CHECK(x.dim() == 3, "no"); },
        [&] { x.view({6, 4}); }, [&] { AT_DISPATCH_ALL_TYPES_AND(at::kHalf, x.scalar_type(), "any", [] {}); },
    };
    std::vector<int> refused;
    for (const auto &call : calls) try {
        call(), refused.push_back(0);
    } catch (const c10::Error &) { refused.push_back(1); }
    return torch::tensor(refused, torch::kLong);
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
    m.def("operations", &operations);
    m.def("refusals", &refusals);
}
