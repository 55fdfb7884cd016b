// cuSPARSE's conversions and incomplete factorizations, most of which oneMKL lacks.

//: sparse_to_dense
// Clears the dense matrix, and then writes each entry.
inline void sparse_to_dense(sparse_handle handle, const_sparse_matrix_t sparse, dense_matrix_t dense) {
    with_wide_type(dense->type, [&, from = *sparse, to = *dense](auto zero) {
        using Type = decltype(zero);
        library_launch(handle->queue(), to.rows * to.columns, [to](size_t i) { to.at<Type>(i % to.rows, i / to.rows) = Type(); });
        library_launch(handle->queue(), from.count, [from, to](size_t i) {
            const auto place = from.row_and_column(i);
            to.at<Type>(place.first, place.second) = ((Type *)from.values)[i];
        });
    });
}

//: dense_to_sparse
// Counts the values that are not zero, and writes any offsets. With `entries`, it also writes the indices and values.
inline void dense_to_sparse(sparse_handle handle, const_dense_matrix_t dense, sparse_matrix_t sparse, bool entries) {
    sycl::queue &queue = handle->queue();
    const dense_matrix from = *dense;
    const sparse_matrix to = *sparse;
    const std::int64_t lines = to.lines(), length = to.format == csc_format ? to.rows : to.columns;
    const scratch<std::int64_t> room(queue, lines + 1);
    std::int64_t *const starts = room.get();
    with_wide_type(from.type, [&](auto zero) {
        using Type = decltype(zero);
        const auto value = [=](std::int64_t line, std::int64_t i) { return to.format == csc_format ? from.at<Type>(i, line) : from.at<Type>(line, i); };
        library_launch(queue, lines, [=](size_t line) {
            starts[line + 1] = 0;
            for (std::int64_t i = 0; i < length; ++i) starts[line + 1] += value(line, i) != Type();
        });
        library_launch(queue, 1, [=](size_t) {
            for (std::int64_t line = 0; line <= lines; ++line) {
                starts[line] = line ? starts[line] + starts[line - 1] : 0;
                if (to.format != coo_format && to.outer.data) to.outer.set(line, starts[line] + to.base);
            }
        });
        library_launch(queue, entries ? lines : 0, [=](size_t line) {
            for (std::int64_t i = 0, at = starts[line]; i < length; ++i) {
                if (value(line, i) == Type()) continue;
                if (to.format == coo_format) to.outer.set(at, line + to.base);
                to.inner.set(at, i + to.base), ((Type *)to.values)[at++] = value(line, i);
            }
        });
    });
    sparse->count = value_at<std::int64_t>(queue, device_pointers, starts + lines);
}

//: coo_to_csr
// The offsets of sorted rows.
inline void coo_to_csr(sparse_handle handle, const int *rows, int count, int height, int *offsets, index_base base) {
    const index_array sorted{(void *)rows, index_32};
    library_launch(handle->queue(), height + 1, [=](size_t row) { offsets[row] = sorted.count_below(count, row + base) + base; });
}

//: csr_to_coo
// The row of each entry.
inline void csr_to_coo(sparse_handle handle, const int *offsets, int /* count */, int height, int *rows, index_base base) {
    library_launch(handle->queue(), height, [=](size_t row) {
        for (int at = offsets[row]; at < offsets[row + 1]; ++at) rows[at - base] = row + base;
    });
}

//: csr_to_csc
// CSC is the transpose's CSR.
inline void csr_to_csc(sparse_handle handle, int rows, int columns, int count, const void *values, const int *offsets, const int *indices,
                       void *new_values, int *new_offsets, int *new_indices, data_type type, bool with_values, index_base base) {
    with_wide_type(type, [&](auto zero) {
        using Type = decltype(zero);
        sycl::queue &queue = handle->queue();
        mkl_sparse_matrix made(queue);
        made.copy<Type>({csr_format, rows, columns, count, {(void *)offsets, index_32}, {(void *)indices, index_32},
                         with_values ? (void *)values : nullptr, base, type}, oneapi::mkl::transpose::trans);
        library_launch(queue, columns + 1, [=, from = made.offsets->get()](size_t i) { new_offsets[i] = from[i] + base; });
        library_launch(queue, count, [=, from = made.indices->get(), entries = (Type *)made.values->get()](size_t i) {
            new_indices[i] = from[i] + base;
            if (with_values) ((Type *)new_values)[i] = entries[i];
        });
    });
}

//: incomplete_factors incomplete_factors_t
// ILU(0) and IC(0) of a CSR matrix with sorted rows, in place. A pivot that is zero or missing eliminates nothing.
struct incomplete_factors {
    int zero_pivot = -1;

    // One work-item takes the rows in order. `factor_row` returns the row's pivot.
    template <class Work> void for_each_row(sparse_handle handle, int order, int base, Work factor_row) {
        sycl::queue &queue = handle->queue();
        const scratch<int> first_zero(queue, 1);
        library_launch(queue, 1, [=, found = first_zero.get()](size_t) {
            *found = -1;
            for (int row = 0; row < order; ++row)
                if (const auto pivot = factor_row(row); pivot == decltype(pivot)() && *found < 0) *found = row + base;
        });
        zero_pivot = value_at<int>(queue, device_pointers, first_zero.get());
    }
    template <class Type> struct csr {
        Type *values;
        const int *offsets, *columns, base;
        int begin(int row) const { return offsets[row] - base; }
        int column(int at) const { return columns[at] - base; }
        Type *find(int row, int wanted) const {
            const int at = begin(row) + index_array{(void *)(columns + begin(row)), index_32}.count_below(begin(row + 1) - begin(row), wanted + base);
            return at < begin(row + 1) && column(at) == wanted ? values + at : nullptr;
        }
        Type value(int row, int wanted) const { return find(row, wanted) ? *find(row, wanted) : Type(); }
    };

    template <class Given> void analyse(sparse_handle handle, int order, matrix_properties_t how, Given *values, const int *offsets, const int *columns) {
        const csr<Given> a{values, offsets, columns, how->base};
        for_each_row(handle, order, a.base, [=](int row) { return a.find(row, row) != nullptr; });
    }
    template <class Given> void lu(sparse_handle handle, int order, matrix_properties_t how, Given *values, const int *offsets, const int *columns) {
        using Type = mkl_type<Given>;
        const csr<Type> a{for_mkl(values), offsets, columns, how->base};
        for_each_row(handle, order, a.base, [=](int row) {
            for (int at = a.begin(row); at < a.begin(row + 1) && a.column(at) < row; ++at) {
                const int above = a.column(at);
                if (a.value(above, above) == Type()) continue;
                a.values[at] /= a.value(above, above);
                for (int later = at + 1; later < a.begin(row + 1); ++later) a.values[later] -= a.values[at] * a.value(above, a.column(later));
            }
            return a.value(row, row);
        });
    }
    template <class Given> void cholesky(sparse_handle handle, int order, matrix_properties_t how, Given *values, const int *offsets, const int *columns) {
        using Type = mkl_type<Given>;
        const csr<Type> a{for_mkl(values), offsets, columns, how->base};
        for_each_row(handle, order, a.base, [=](int row) {
            for (int at = a.begin(row); at < a.begin(row + 1) && a.column(at) <= row; ++at) {
                const int above = a.column(at);
                Type rest = a.values[at];
                for (int earlier = a.begin(row); earlier < at; ++earlier)
                    rest -= a.values[earlier] * conjugated_if(oneapi::mkl::transpose::conjtrans, a.value(above, a.column(earlier)));
                const auto real = reinterpret_cast<decltype(std::abs(rest)) &>(rest);
                if (above == row) a.values[at] = real > 0 ? sycl::sqrt(real) : 0;
                else if (a.value(above, above) != Type()) a.values[at] = rest / a.value(above, above);
            }
            return a.value(row, row);
        });
    }
    // Gives the first row whose pivot is zero or missing, or -1.
    sparse_status report(sparse_handle handle, int *position) const {
        if (handle->mode == host_pointers) *position = zero_pivot;
        else library_launch(handle->queue(), 1, [=, found = zero_pivot](size_t) { *position = found; });
        return handle->queue().wait(), sparse_status(zero_pivot < 0 ? 0 : 9);
    }
};
using incomplete_factors_t = incomplete_factors *;
