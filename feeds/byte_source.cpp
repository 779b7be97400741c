#include "deltamatch/bytes.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>
#include <vector>

#include "deltamatch/replay.hpp"
#include "feeds/workbook/workbook.hpp"
#include "system/descriptor.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

[[noreturn]] void fail_with_errno() {
  throw InputError(std::generic_category().message(errno));
}

class PosixFile final : public FileBytes {
 public:
  explicit PosixFile(const std::string& path)
      : file_(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    struct stat status {};
    if (file_.number() < 0 || ::fstat(file_.number(), &status) != 0) fail_with_errno();
    size_ = S_ISREG(status.st_mode) ? static_cast<std::uint64_t>(status.st_size) : 0;
  }

  std::size_t read(std::span<char> buffer) override {
    std::size_t filled = 0;
    while (filled < buffer.size() && !ended_) {
      const ssize_t count = ::read(file_.number(), buffer.data() + filled, buffer.size() - filled);
      if (count < 0 && errno != EINTR) fail_with_errno();
      ended_ = count == 0;
      filled += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    }
    position_ += filled;
    return filled;
  }

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  [[nodiscard]] std::uint64_t position() const override { return position_; }

 private:
  Descriptor file_;
  std::uint64_t size_ = 0;
  std::atomic<std::uint64_t> position_ = 0;
  bool ended_ = false;
};

/// Lets the first bytes of a stream be looked at before they are read.
class Peeked final : public ByteSource {
 public:
  explicit Peeked(ByteSource& source, std::unique_ptr<ByteSource> owned = {})
      : source_(source), owned_(std::move(owned)) {
    head_.resize(source.read(head_));
  }

  [[nodiscard]] std::string_view head() const { return head_; }
  [[nodiscard]] bool starts_with(std::string_view magic) const { return head_.starts_with(magic); }

  std::size_t read(std::span<char> buffer) override {
    const std::size_t held = head_.copy(buffer.data(), buffer.size());
    head_.erase(0, held);
    return held + source_.read(buffer.subspan(held));
  }

 private:
  ByteSource& source_;
  std::unique_ptr<ByteSource> owned_;
  std::string head_ = std::string(5, '\0');
};

/// Drives a library that turns some input into some output with each call.
class Converter : public ByteSource {
 public:
  explicit Converter(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  std::size_t read(std::span<char> buffer) final {
    std::size_t filled = 0;
    while (filled < buffer.size() && (!ready_.empty() || convert_more())) {
      const std::size_t count = std::min(ready_.size(), buffer.size() - filled);
      std::copy_n(ready_.begin(), count, buffer.data() + filled);
      ready_ = ready_.subspan(count);
      filled += count;
    }
    return filled;
  }

 protected:
  /// Takes from the front of `in`, fills the front of `out`, and shortens both by as much.
  virtual void convert(std::span<char>& in, std::span<char>& out) = 0;

  /// Whether the stream may end here.
  bool complete_ = true;

 private:
  bool convert_more() {
    for (;;) {
      std::span<char> room = output_;
      const std::size_t unread = unread_.size();
      if (unread > 0 || !complete_) convert(unread_, room);
      ready_ = std::span(output_).first(output_.size() - room.size());
      if (!ready_.empty()) return true;
      if (unread_.size() < unread) continue;
      std::copy(unread_.begin(), unread_.end(), input_.begin());
      const std::size_t more = source_->read(std::span(input_).subspan(unread));
      if (more == 0 && (unread > 0 || !complete_)) throw InputError("the file is cut short");
      if (more == 0) return false;
      unread_ = std::span(input_).first(unread + more);
    }
  }

  std::unique_ptr<ByteSource> source_;
  std::vector<char> input_ = std::vector<char>(1 << 16);
  std::vector<char> output_ = std::vector<char>(1 << 17);
  std::span<char> unread_;
  std::span<char> ready_;
};

class Gunzip final : public Converter {
 public:
  explicit Gunzip(std::unique_ptr<ByteSource> source) : Converter(std::move(source)) {
    constexpr int kGzipWindow = 16 + MAX_WBITS;
    if (inflateInit2(&stream_, kGzipWindow) != Z_OK) throw std::bad_alloc();
  }
  ~Gunzip() override { inflateEnd(&stream_); }

 private:
  void convert(std::span<char>& in, std::span<char>& out) override {
    stream_.next_in = reinterpret_cast<Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int result = inflate(&stream_, Z_NO_FLUSH);
    if (result < 0 && result != Z_BUF_ERROR) throw InputError("the gzip data is damaged");
    in = in.last(stream_.avail_in);
    out = out.last(stream_.avail_out);
    complete_ = result == Z_STREAM_END;
    // Files that were joined with `cat` are one stream after another.
    if (complete_) inflateReset(&stream_);
  }

  z_stream stream_{};
};

class Unzstd final : public Converter {
 public:
  using Converter::Converter;

 private:
  void convert(std::span<char>& in, std::span<char>& out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(result) != 0)
      throw InputError(std::string("the zstd data is damaged: ") + ZSTD_getErrorName(result));
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    complete_ = result == 0;
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class Recode final : public Converter {
 public:
  Recode(std::unique_ptr<ByteSource> source, const std::string& encoding)
      : Converter(std::move(source)), encoding_(encoding), converter_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1)
      throw InputError("unknown encoding " + in_quotes(encoding));
  }
  ~Recode() override { iconv_close(converter_); }

 private:
  void convert(std::span<char>& in, std::span<char>& out) override {
    char* from = in.data();
    char* to = out.data();
    std::size_t in_left = in.size();
    std::size_t out_left = out.size();
    const bool failed = iconv(converter_, &from, &in_left, &to, &out_left) == static_cast<std::size_t>(-1);
    offset_ += in.size() - in_left;
    if (failed && errno == EILSEQ) {
      throw InputError("byte " + std::to_string(offset_ + 1) + " is not " + printable(encoding_) +
                       " text: check --encoding");
    }
    in = in.last(in_left);
    out = out.last(out_left);
  }

  std::string encoding_;
  iconv_t converter_;
  std::uint64_t offset_ = 0;
};

}  // namespace

std::unique_ptr<FileBytes> open_file(const std::string& path) {
  return std::make_unique<PosixFile>(path);
}

std::unique_ptr<ByteSource> open_text(ByteSource& bytes, const std::string& encoding) {
  const auto text_of = [](std::unique_ptr<ByteSource> layer) {
    ByteSource& source = *layer;
    return std::make_unique<Peeked>(source, std::move(layer));
  };
  auto text = std::make_unique<Peeked>(bytes);
  if (text->starts_with("\x1F\x8B")) {
    text = text_of(std::make_unique<Gunzip>(std::move(text)));
  } else if (text->starts_with("\x28\xB5\x2F\xFD")) {
    text = text_of(std::make_unique<Unzstd>(std::move(text)));
  }
  if (is_workbook(text->head())) return text;
  // The byte after the mark starts a page's header or the footer. Asking for it keeps a table whose first
  // column is PAR1 readable.
  if (text->starts_with("PAR1\x15")) {
    throw InputError(
        "this is a Parquet file, which the Python package reads: pipe it in, as `deltamatch-parquet read "
        "FILE | deltamatch replay -`");
  }
  if (!encoding.empty()) return std::make_unique<Recode>(std::move(text), encoding);
  if (text->starts_with("\xFF\xFE") || text->starts_with("\xFE\xFF"))
    return std::make_unique<Recode>(std::move(text), "UTF-16");
  return text;
}

}  // namespace deltamatch
