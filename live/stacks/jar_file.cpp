// The layouts are those of section 4.3 of PKWARE's ZIP specification.
#include "live/stacks/jar_file.hpp"

#include <fstream>

#include <boost/algorithm/string/erase.hpp>

#include "live/traffic/decoding.hpp"
#include "live/wire/fields.hpp"

namespace idemsim::live {
namespace {

using namespace std::string_view_literals;

struct ZipEntry {
  bool is_deflated = false;
  std::uint32_t checksum = 0;
  std::uint32_t stored_size = 0;
  std::uint32_t size = 0;
  std::uint32_t offset = 0;
  std::string_view name;
};

ZipEntry next_zip_entry(Reader& directory) {
  ZipEntry entry;
  directory.take(10);  // The signature, the versions and the flags.
  entry.is_deflated = directory.little_endian<std::uint16_t>() != 0;
  directory.take(4);  // The time.
  entry.checksum = directory.little_endian<std::uint32_t>();
  entry.stored_size = directory.little_endian<std::uint32_t>();
  entry.size = directory.little_endian<std::uint32_t>();
  const auto name_size = directory.little_endian<std::uint16_t>();
  const auto extra_size = directory.little_endian<std::uint16_t>();
  const auto comment_size = directory.little_endian<std::uint16_t>();
  directory.take(8);  // The disk and the attributes.
  entry.offset = directory.little_endian<std::uint32_t>();
  entry.name = directory.take(name_size);
  directory.take(std::size_t{extra_size} + comment_size);
  return entry;
}

class ZipReader {
 public:
  explicit ZipReader(const std::filesystem::path& path)
      : file_(path, std::ios::binary | std::ios::ate), size_(file_.tellg()) {}

  JarFile read() {
    constexpr std::streamoff longest_ending = 66'000;
    const std::streamoff tail_start = std::max<std::streamoff>(size_ - longest_ending, 0);
    const std::string tail = bytes_at(tail_start, longest_ending);
    const std::size_t ending = tail.rfind("PK\5\6");
    if (ending == std::string::npos) return {};
    Reader fields(std::string_view(tail).substr(ending));
    fields.take(12);  // The signature, the disks and the numbers of entries.
    const auto directory_size = fields.little_endian<std::uint32_t>();
    const auto directory_offset = fields.little_endian<std::uint32_t>();
    // A jar of over 65,535 files has two more records between its directory and its ending.
    const bool is_zip64 = ending >= 20 && tail.compare(ending - 20, 4, "PK\6\7") == 0;
    const std::streamoff directory_start =
        tail_start + static_cast<std::streamoff>(ending) - (is_zip64 ? 76 : 0) - directory_size;
    // Spring Boot can put a start script before the archive, which the offsets may not count.
    const std::streamoff archive_start = directory_start - directory_offset;

    JarFile jar;
    const std::string bytes = bytes_at(directory_start, directory_size);
    for (Reader directory(bytes); directory.left() > 0;) {
      const ZipEntry entry = next_zip_entry(directory);
      jar.names.emplace_back(entry.name);
      if (entry.name == "META-INF/MANIFEST.MF") jar.manifest = contents_of(entry, archive_start);
    }
    boost::erase_all(jar.manifest, "\r");
    boost::erase_all(jar.manifest, "\n ");
    return jar;
  }

 private:
  std::string bytes_at(std::streamoff start, std::streamoff most) {
    if (start < 0 || start >= size_) return "";
    std::string bytes(static_cast<std::size_t>(std::min(most, size_ - start)), '\0');
    file_.seekg(start).read(bytes.data(), std::ssize(bytes));
    return bytes;
  }

  std::string contents_of(const ZipEntry& entry, std::streamoff archive_start) {
    constexpr std::streamoff header_size = 30;
    const std::streamoff start = archive_start + entry.offset;
    const std::string header = bytes_at(start, header_size);
    Reader sizes(header);
    sizes.take(26);
    const std::streamoff name_size = sizes.little_endian<std::uint16_t>();
    const std::streamoff extra_size = sizes.little_endian<std::uint16_t>();
    std::string stored = bytes_at(start + header_size + name_size + extra_size, entry.stored_size);
    if (!entry.is_deflated) return stored;
    // A gzip file is the same stream, between a fixed header and the checksum and the size.
    const std::string gzip = std::string("\x1f\x8b\x08\0\0\0\0\0\0\0"sv) + stored +
                             little_endian_bytes_of(entry.checksum) +
                             little_endian_bytes_of(entry.size);
    return decompressed(Compression::gzip, gzip).value_or("");
  }

  std::ifstream file_;
  std::streamoff size_;
};

}  // namespace

std::string JarFile::attribute(const std::string& name) const {
  const std::string lead = "\n" + name + ": ";
  const std::string lines = "\n" + manifest;
  const std::size_t found = lines.find(lead);
  if (found == std::string::npos) return "";
  const std::size_t start = found + lead.size();
  return lines.substr(start, lines.find('\n', start) - start);
}

JarFile read_jar(const std::filesystem::path& path) {
  try {
    return ZipReader(path).read();
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace idemsim::live
